"""One colour for a layer's name throughout a project, darker towards the surface."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from roadqa.projects.models import Layer
from roadqa.projects.names import name_words

# Lightness falls steadily along these, so the order shows without colour vision too.
RAMP = np.array([(240, 200, 90), (74, 176, 150), (52, 110, 178), (38, 32, 66)])
LayerKey = tuple[str, ...]


def layer_colours(layers: Iterable[Layer]) -> dict[LayerKey, str]:
    """From the bottom up. Layers of one name on different sites count as one."""
    stacks, depths = defaultdict(list), defaultdict(list)
    for layer in layers:
        stacks[layer.site_id].append(layer)
    for stack in stacks.values():
        for depth, layer in enumerate(reversed(stack)):
            depths[name_words(layer.name)].append(depth)
    keys = sorted(depths, key=lambda key: -sum(depths[key]) / len(depths[key]))
    shares = np.linspace(1, 0, len(keys))[::-1]
    channels = [np.interp(shares, np.linspace(0, 1, len(RAMP)), each) for each in RAMP.T]
    colours = (
        "#{:02x}{:02x}{:02x}".format(*map(round, rgb)) for rgb in zip(*channels, strict=True)
    )
    return dict(zip(keys, colours, strict=True))
