"""The U-Net.

In the paper's form it regresses the classes 0 to 4 from the average image, in tiles of 128 pixels.
The compact form scores each class from the cues, so a doubt between bare and thick is not "thin".
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from workers.coating.surface.colour import Light
from workers.coating.surface.cues import CUE_COUNT, View
from workers.coating.surface.design import Design, Judgement, NetworkShape
from workers.coating.surface.doubt import doubt_of_bare
from workers.learning.model import Model
from workers.learning.weights import load_weights

TILE_PX = 128
# The compact form takes larger pieces, with enough of their surroundings to hide the seams.
PIECE_PX, SURROUND_PX = 640, 32
ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "relu": partial(nn.ReLU, inplace=True),
    "leaky relu": nn.LeakyReLU,
    "elu": nn.ELU,
    "sigmoid": nn.Sigmoid,
}


class UNet(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        shape, is_paper = design.shape, design.form == "paper"
        self.pooling = shape.pooling
        widths = [shape.filters * 2**level for level in range(shape.depth + 1)]
        inputs = [3 if is_paper else CUE_COUNT, *widths]
        self.down = nn.ModuleList(
            _blocks(shape, *pair) for pair in zip(inputs, widths, strict=False)
        )
        self.narrow = nn.ModuleList(nn.Conv2d(2 * width, width, 1) for width in widths[-2::-1])
        self.up = nn.ModuleList(_blocks(shape, 2 * width, width) for width in widths[-2::-1])
        self.head = nn.Conv2d(shape.filters, 1 if is_paper else 4, 1)

    def forward(self, images: Tensor) -> Tensor:
        maps, skips = self.down[0](images.contiguous(memory_format=torch.channels_last)), []
        for level in self.down[1:]:
            skips.append(maps)
            maps = level(functional.max_pool2d(maps, self.pooling, ceil_mode=True))
        for narrow, level, skip in zip(self.narrow, self.up, reversed(skips), strict=True):
            maps = functional.interpolate(narrow(maps), scale_factor=self.pooling)
            maps = level(torch.cat([maps[..., : skip.shape[2], : skip.shape[3]], skip], dim=1))
        return self.head(maps)


@dataclass
class Networked:
    design: Design
    network: UNet

    @classmethod
    def load(cls, design: Design, model: Model) -> "Networked":
        network = UNet(design)
        load_weights(network, model)
        return cls(design, network.eval())

    def judge(self, view: View) -> Judgement:
        closeup, images = view.closeup_for(self.design.form), input_of(view, self.design.form)
        if self.design.form == "compact":
            scores = self._in_pieces(images, PIECE_PX, SURROUND_PX)
            if not self.design.is_own:
                scores[0] -= doubt_of_bare(view)
            return Judgement.of_scores(closeup, scores)
        estimate = self._in_pieces(images, TILE_PX, 0)[0]
        return Judgement(closeup, 1.5 - estimate, np.rint(estimate).clip(2, 4).astype(np.uint8))

    @torch.inference_mode()
    def _in_pieces(self, images: Light, side: int, surround: int) -> Light:
        rows, columns = images.shape[1:]
        answer = np.empty((self.network.head.out_channels, rows, columns), np.float32)
        for top in range(0, rows, side):
            for left in range(0, columns, side):
                above, before = min(top, surround), min(left, surround)
                down = slice(top - above, top + side + surround)
                piece = images[:, down, left - before : left + side + surround]
                maps = self.network(torch.from_numpy(piece)[None])[0].numpy()
                own = maps[:, above : above + side, before : before + side]
                answer[:, top : top + side, left : left + side] = own
        return answer


def input_of(view: View, form: str) -> Light:
    if form == "compact":
        return view.cues
    average = view.closeup_for(form).gather(view.tray.fused.photo)
    return np.moveaxis(average, 2, 0) / np.float32(255)


def _blocks(shape: NetworkShape, inputs: int, width: int) -> nn.Sequential:
    before, after = (shape.kernel - 1) // 2, shape.kernel // 2
    layers: list[nn.Module] = []
    for block in range(shape.blocks):
        if after > before:
            layers.append(nn.ZeroPad2d((0, 1, 0, 1)))
        layers.append(nn.Conv2d(width if block else inputs, width, shape.kernel, padding=before))
        layers.append(ACTIVATIONS[shape.activation]())
    return nn.Sequential(*layers)
