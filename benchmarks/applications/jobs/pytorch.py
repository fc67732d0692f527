#!/usr/bin/env python
"""Trains a small convolutional network, which two loader workers feed."""
import multiprocessing

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


def main() -> None:
    torch.manual_seed(1)
    images = torch.randn(768, 3, 64, 64)
    labels = (images[:, 0].mean(dim=(1, 2)) > 0).long()
    loader = DataLoader(TensorDataset(images, labels), batch_size=128, shuffle=True, num_workers=2,
                        multiprocessing_context=multiprocessing.get_context("fork"))
    model = nn.Sequential(nn.Conv2d(3, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(32, 64, 3),
                          nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, 2))
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
    total = 0.0
    for batch, wanted in loader:
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(batch), wanted)
        loss.backward()
        optimiser.step()
        total += loss.item()
    print(f"{total:.1f}")


main()
