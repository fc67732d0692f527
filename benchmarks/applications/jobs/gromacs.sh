#!/bin/sh
# Molecular dynamics of water, with PME, on an OpenMP team. It prints the first Lennard-Jones energy.
set -eu
gmx -quiet -nobackup mdrun -s water.tpr -ntmpi 1 -noconfout -notunepme -g gromacs.log 2>gromacs.err
awk '/^ +LJ \(SR\)/ && !seen++ { getline; printf "%.3e\n", $1 } /^Finished mdrun/ { print "finished" }' gromacs.log
