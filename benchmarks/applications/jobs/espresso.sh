#!/bin/sh
# Quantum ESPRESSO: the ground state of eight atoms of silicon, in plane waves.
set -eu
pw.x >espresso.log 2>espresso.err <<'END'
&control pseudo_dir = '/usr/share/espresso/pseudo', disk_io = 'none' /
&system ibrav = 1, celldm(1) = 10.26, nat = 8, ntyp = 1, ecutwfc = 150 /
&electrons conv_thr = 1e-5 /
ATOMIC_SPECIES
Si 28.086 Si.pz-vbc.UPF
ATOMIC_POSITIONS crystal
Si 0.00 0.00 0.00
Si 0.00 0.50 0.50
Si 0.50 0.00 0.50
Si 0.50 0.50 0.00
Si 0.25 0.25 0.25
Si 0.25 0.75 0.75
Si 0.75 0.25 0.75
Si 0.75 0.75 0.25
K_POINTS automatic
1 1 1 1 1 1
END
awk '/^! +total energy/ { printf "%.3f\n", $5; found = 1 } END { exit !found }' espresso.log
