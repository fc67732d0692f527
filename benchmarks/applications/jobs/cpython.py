#!/usr/bin/env python
"""A dictionary of 1.8 million strings, filled and then read at random."""
import random


def main() -> None:
    random.seed(1)
    size = 1_800_000
    table = {f"key-{i}": (i, float(i)) for i in range(size)}
    keys = list(table)
    print(sum(table[random.choice(keys)][0] for _ in range(size)))


main()
