#!/bin/sh
# A Lennard-Jones crystal of 500,000 atoms melts.
set -eu
lmp -log lammps.log -screen none <<'END'
lattice fcc 0.8442
region box block 0 50 0 50 0 50
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 12345 loop geom
pair_style lj/cut 3.0
pair_coeff 1 1 1.0 1.0
neigh_modify every 5 delay 0 check no
fix move all nve
thermo_style custom step temp pe press
run 6
END
grep -E '^ +6 ' lammps.log
