<?php
$words = [];
for ($i = 0; $i < 60000; $i++)
    $words[$i * 7919 % 100003] = str_repeat("$i", 60);
ksort($words);
echo crc32(implode($words)), "\n";
