"""watch.py PID STOP_FILE: reads the kernel's account of each descendant of PID, until STOP_FILE exists
or PID ends.

It then prints a line "NAME RESIDENT_KIB LARGE_KIB" for each program that it saw in each process: the most anonymous
memory that was resident, and the most that was on transparent huge pages.
"""
import os
import re
import sys
import time


def read(pid: int, name: str) -> str:
    try:
        with open(f"/proc/{pid}/{name}", errors="replace") as file:
            return file.read()
    except OSError:  # it has ended, or is another user's
        return ""


def number(text: str, field: str) -> int:
    found = re.search(rf"^{field}:\s+(\d+)", text, re.MULTILINE)
    return int(found[1]) if found else 0


root = int(sys.argv[1])
family = {root}
seen = {os.getpid()}
peaks: dict[tuple[int, str], tuple[int, int]] = {}
while not os.path.exists(sys.argv[2]):
    alive = {int(name) for name in os.listdir("/proc") if name.isdigit()}
    for pid in sorted(alive - seen):
        if number(read(pid, "status"), "PPid") in family:
            family.add(pid)
    seen = alive
    if root not in alive:
        break
    for pid in family & alive:
        if name := read(pid, "comm").strip():
            memory = read(pid, "smaps_rollup")
            resident, large = peaks.get((pid, name), (0, 0))
            peaks[pid, name] = max(resident, number(memory, "Anonymous")), max(large, number(memory, "AnonHugePages"))
    time.sleep(0.01)
for (_, name), (resident, large) in peaks.items():
    print(name, resident, large)
