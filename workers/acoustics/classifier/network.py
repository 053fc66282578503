"""The two-block CNN of the paper, in its own form and in one that windows can share."""

import torch
from torch import Tensor, nn

from workers.acoustics.classifier.features import ROWS

PAPER_SIDE_PX = 224
# Brings decibels to about the range of 1.
DB_PER_UNIT = 8.0


def _block(before: int, after: int, kernel: tuple[int, int], pad: tuple[int, int]) -> nn.Module:
    convolution = nn.Conv2d(before, after, kernel, padding=pad, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True), nn.AvgPool2d(2))


class FastNetwork(nn.Module):
    """Takes (sounds, rows, columns) in dB, and gives (sounds, classes, windows).

    Nothing is padded in time, and the two poolings step by one hop. So a pass over a long picture
    gives each window exactly what a pass over its own 20 columns would.
    """

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(_block(1, 16, (3, 5), (1, 0)), _block(16, 32, (3, 3), (1, 0)))
        # The fully connected layer, slid along time.
        self.head = nn.Conv2d(32, classes, (ROWS // 4, 3))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, pictures: Tensor) -> Tensor:
        return self.head(self.trunk(pictures[:, None] / DB_PER_UNIT))[:, :, 0]


class PaperNetwork(nn.Module):
    """Takes (windows, 224, 224, 3) bytes, and gives (windows, classes, 1)."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(_block(3, 16, (3, 3), (1, 1)), _block(16, 32, (3, 3), (1, 1)))
        self.head = nn.Linear(32 * (PAPER_SIDE_PX // 4) ** 2, classes)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, images: Tensor) -> Tensor:
        maps = self.trunk(images.permute(0, 3, 1, 2) / 255)
        # Adam moves each of the head's 100,000 weights at once; unscaled, its first steps diverge.
        return self.head(maps.flatten(1) / (PAPER_SIDE_PX // 4))[:, :, None]


Network = FastNetwork | PaperNetwork
NETWORKS: dict[str, type[Network]] = {"fast": FastNetwork, "paper": PaperNetwork}
ARCHITECTURES = {
    "fast": "Two-block CNN on a shared Morlet scalogram",
    "paper": "Two-block CNN on 224 × 224 Morlet scalograms",
}
