#!/usr/bin/env python
"""Poisson's equation: in two dimensions by sparse LU, and in three by conjugate gradients."""
import numpy as np
from scipy import sparse
from scipy.sparse import linalg


def main() -> None:
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(450, 450))
    plane = sparse.kronsum(line, line, format="csc")
    print(f"{linalg.splu(plane).solve(np.ones(plane.shape[0])).max():.1f}")
    edge = line.tocsr()[:85, :85]
    cube = sparse.kronsum(sparse.kronsum(edge, edge), edge, format="csr")
    print(f"{linalg.cg(cube, np.ones(cube.shape[0]), rtol=1e-6)[0].max():.1f}")


main()
