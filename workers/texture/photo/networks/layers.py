"""Parts that both networks use."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    return activated(nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False))


def activated(layer: nn.Conv2d | nn.ConvTranspose2d) -> nn.Sequential:
    return nn.Sequential(layer, nn.BatchNorm2d(layer.out_channels), nn.ReLU(inplace=True))


def sobel_edges(picture: Tensor) -> Tensor:
    """Three channels: the slope along a row, down a column, and at its steepest."""
    padded = functional.pad(picture, (1, 1, 1, 1), mode="replicate")
    along, down = padded[..., 2:] - padded[..., :-2], padded[..., 2:, :] - padded[..., :-2, :]
    along = along[..., :-2, :] + 2 * along[..., 1:-1, :] + along[..., 2:, :]
    down = down[..., :-2] + 2 * down[..., 1:-1] + down[..., 2:]
    return torch.cat([along, down, torch.hypot(along, down)], dim=1) / 4
