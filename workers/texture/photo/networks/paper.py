"""The published network: dilated ResNet-101, decoder, multi-scale fusion and edge refinement.

Its table of layers does not add up as printed, so channels and factors here follow its text.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from workers.texture.photo.networks.layers import activated, convolution, sobel_edges

ENCODED = (256, 512, 1024, 2048)
DECODED, FUSED_EACH, FUSED, EDGES, REFINED = 64, 16, 64, 32, 128


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int, dilation: int) -> None:
        super().__init__()
        width = outputs // 4
        self.conv1, self.bn1 = nn.Conv2d(inputs, width, 1, bias=False), nn.BatchNorm2d(width)
        self.conv2 = nn.Conv2d(width, width, 3, stride, dilation, dilation, bias=False)
        self.bn2 = nn.BatchNorm2d(width)
        self.conv3, self.bn3 = nn.Conv2d(width, outputs, 1, bias=False), nn.BatchNorm2d(outputs)
        # Each block then starts as the identity, which lets 33 of them learn from nothing.
        nn.init.zeros_(self.bn3.weight)
        self.downsample = (
            nn.Identity() if inputs == outputs else convolution(inputs, outputs, 1, stride)[:2]
        )

    def forward(self, features: Tensor) -> Tensor:
        change = functional.relu(self.bn1(self.conv1(features)))
        change = functional.relu(self.bn2(self.conv2(change)))
        return functional.relu(self.bn3(self.conv3(change)) + self.downsample(features))


class DilatedResNet101(nn.Module):
    """Its layers have the names that published ImageNet weights use."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1 = _blocks(3, 64, 256)
        self.layer2 = _blocks(4, 256, 512, stride=2)
        self.layer3 = _blocks(23, 512, 1024, stride=2)
        self.layer4 = _blocks(3, 1024, 2048, dilation=2)

    def forward(self, picture: Tensor) -> list[Tensor]:
        features = functional.max_pool2d(functional.relu(self.bn1(self.conv1(picture))), 3, 2, 1)
        scales = []
        for layer in (self.layer1, self.layer2, self.layer3, self.layer4):
            scales.append(features := layer(features))
        return scales


class PaperNetwork(nn.Module):
    name = "Dilated ResNet-101 encoder-decoder"
    summary_size = ENCODED[-1]

    def __init__(self, fusion: bool, refinement: bool) -> None:
        super().__init__()
        self.encoder = DilatedResNet101()
        ups = (_doubling(width) for width in (1024, 512, 256, 128))
        self.decoder = nn.Sequential(convolution(2048, 1024, 1), *ups)
        self.fusion = Fusion() if fusion else None
        self.edges = convolution(3, EDGES) if refinement else None
        width = DECODED + FUSED * fusion + EDGES * refinement
        refiners = (
            [convolution(width, REFINED), convolution(REFINED, REFINED)] if refinement else []
        )
        last = nn.Conv2d(REFINED if refinement else width, 1, 3, padding=1)
        self.relief = nn.Sequential(*refiners, last)

    def forward(self, light: Tensor) -> tuple[Tensor, Tensor]:
        scales = self.encoder(light.expand(-1, 3, -1, -1))
        parts = [self.decoder(scales[-1])]
        if self.fusion is not None:
            parts.append(self.fusion(scales, light.shape[2:]))
        if self.edges is not None:
            parts.append(self.edges(sobel_edges(light)))
        return self.relief(torch.cat(parts, dim=1)), scales[-1].mean(dim=(2, 3))


class Fusion(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.narrowers = nn.ModuleList(convolution(width, FUSED_EACH) for width in ENCODED)
        self.mixer = convolution(FUSED_EACH * len(ENCODED), FUSED)

    def forward(self, scales: list[Tensor], size: torch.Size) -> Tensor:
        enlarged = [
            functional.interpolate(narrower(features), size, mode="bilinear")
            for narrower, features in zip(self.narrowers, scales, strict=True)
        ]
        return self.mixer(torch.cat(enlarged, dim=1))


def _blocks(
    count: int, inputs: int, outputs: int, stride: int = 1, dilation: int = 1
) -> nn.Sequential:
    rest = (Bottleneck(outputs, outputs, 1, dilation) for _ in range(count - 1))
    return nn.Sequential(Bottleneck(inputs, outputs, stride, dilation), *rest)


def _doubling(width: int) -> nn.Sequential:
    return activated(nn.ConvTranspose2d(width, width // 2, 4, 2, 1, bias=False))
