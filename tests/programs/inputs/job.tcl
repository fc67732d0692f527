for {set i 0} {$i < 30000} {incr i} {dict set words $i [string repeat $i 150]}
puts [zlib crc32 [join [dict values $words]]]
puts [exec echo child]
