#!/bin/sh
# Makes, in the current folder, the one input that takes a tool: a box of 330,000 atoms of water for GROMACS.
set -eu
[ ! -e water.tpr ] || exit 0
printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spce.itp"' '[ system ]' water \
    '[ molecules ]' >water.top
printf '%s\n' 'integrator = md' 'dt = 0.0005' 'nsteps = 10' 'coulombtype = PME' 'nstcalcenergy = 10' \
    'nstlog = 10' >water.mdp
gmx -quiet -nobackup solvate -cs spc216.gro -box 15 -p water.top -o water.gro >prepare.log 2>&1
gmx -quiet -nobackup grompp -f water.mdp -c water.gro -p water.top -o water.tpr >>prepare.log 2>&1
