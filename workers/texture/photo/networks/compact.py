"""The default network: the paper's plan, with nothing computed at full resolution."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from workers.texture.photo.networks.layers import convolution, sobel_edges

WIDTHS = (16, 32, 64, 96)


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(convolution(width, width), convolution(width, width))

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layers(features)


class CompactNetwork(nn.Module):
    name = "Compact encoder-decoder"
    summary_size = sum(WIDTHS[1:]) + sum(WIDTHS[1:3])

    def __init__(self, fusion: bool, refinement: bool) -> None:
        super().__init__()
        half, quarter, eighth, sixteenth = WIDTHS
        self.fusion = fusion
        self.encoder = nn.ModuleList(
            [
                convolution(1, half, 4, 2),
                nn.Sequential(convolution(half, quarter, 4, 2), convolution(quarter, quarter)),
                nn.Sequential(convolution(quarter, eighth, 4, 2), Residual(eighth)),
                nn.Sequential(convolution(eighth, sixteenth, 4, 2), Residual(sixteenth)),
            ]
        )
        pairs = ((sixteenth, eighth), (eighth, quarter), (quarter, half))
        self.narrowers = nn.ModuleList(nn.Conv2d(wide, narrow, 1) for wide, narrow in pairs)
        self.decoder = nn.ModuleList(convolution(narrow, narrow) for _, narrow in pairs)
        self.edges = nn.Conv2d(3, half, 2, 2) if refinement else None
        self.relief = nn.Conv2d(half, 4, 3, padding=1)

    def forward(self, light: Tensor) -> tuple[Tensor, Tensor]:
        scales, features = [], light
        for stage in self.encoder:
            scales.append(features := stage(features))
        summarised = scales[1:]
        for narrower, stage, finer in zip(
            self.narrowers, self.decoder, scales[-2::-1], strict=True
        ):
            features = functional.interpolate(narrower(features), scale_factor=2)
            features = stage(features + finer if self.fusion else features)
            summarised.append(features)
        if self.edges is not None:
            features = features + functional.relu(self.edges(sobel_edges(light)))
        summary = torch.cat([each.mean(dim=(2, 3)) for each in summarised[:-1]], dim=1)
        return functional.pixel_shuffle(self.relief(features), 2), summary
