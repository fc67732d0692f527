"""large_share.py PID ADDRESS BYTES: writes to $SHARE_FILE how much of that array is on large pages, by smaps.

It waits up to $SHARE_SECONDS for nine tenths, since pages may be joined in the background.
"""
import os
import re
import sys
import time


def large_percent(pid: int, start: int, size: int) -> int:
    large = overlap = 0
    with open(f"/proc/{pid}/smaps") as smaps:
        for line in smaps:
            if bounds := re.match(r"([0-9a-f]+)-([0-9a-f]+) ", line):
                overlap = max(0, min(int(bounds[2], 16), start + size) - max(int(bounds[1], 16), start))
            elif line.startswith(("AnonHugePages:", "Private_Hugetlb:")):
                large += min(overlap, int(line.split()[1]) * 1024)
    return 100 * large // size


deadline = time.monotonic() + float(os.environ["SHARE_SECONDS"])
while (percent := large_percent(*map(int, sys.argv[1:]))) < 90 and time.monotonic() < deadline:
    time.sleep(0.1)
with open(os.environ["SHARE_FILE"], "w") as file:
    print("large_percent", percent, file=file)
