#!/usr/bin/env python
"""Gradient-boosted trees on 500,000 rows and 50 columns."""
import numpy as np
import xgboost


def main() -> None:
    x = np.random.default_rng(1).standard_normal((500_000, 50), dtype=np.float32)
    y = (x[:, 0] * x[:, 1] + np.sin(x[:, 2]) + x[:, 3:20].sum(axis=1) / 4 > 0).astype(np.float32)
    data = xgboost.DMatrix(x, y)
    model = xgboost.train({"objective": "binary:logistic", "tree_method": "hist", "max_depth": 8}, data, 15)
    print(f"{((model.predict(data) > 0.5) == y).mean():.2f}")


main()
