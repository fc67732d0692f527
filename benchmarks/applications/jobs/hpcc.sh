#!/bin/sh
# The HPC Challenge suite on one rank, with a matrix of order 5200. Its input is read by position.
set -eu
printf '%s\n' title title HPL.out 8 1 5200 1 192 0 1 1 1 16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 \
    separator 0 0 0 0 >hpccinf.txt
rm -f hpccoutf.txt
hpcc
grep -E '^(Success=1|HPL_N=|.*RandomAccess.*_Errors=)' hpccoutf.txt
