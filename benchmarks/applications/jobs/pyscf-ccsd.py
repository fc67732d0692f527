#!/usr/bin/env python
"""Coupled-cluster energy of a water dimer."""
from pyscf import cc, gto, scf

ATOMS = "O 0 0 0; H 0.76 0.59 0; H -0.76 0.59 0; O 0 0.1 2.9; H 0.76 0.69 2.9; H 0 0 1.95"


def main() -> None:
    field = scf.RHF(gto.M(atom=ATOMS, basis="aug-cc-pvdz", verbose=0)).run()
    print(f"{cc.CCSD(field).run().e_tot:.4f}")


main()
