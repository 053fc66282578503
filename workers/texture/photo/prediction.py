"""Heights from a photo, patch by patch and in each of the four quarter turns."""

from itertools import product

import numpy as np
import torch

from workers.contract import Progress, ignore_progress
from workers.texture.photo.grid import PATCH_PX, even_starts, peak_depth_mm
from workers.texture.photo.networks.texture import TextureNetwork

STRIDE_PX = 64
PATCHES_AT_ONCE = 4
TURNS = range(4)
_TAPER = np.hanning(PATCH_PX + 2)[1:-1].astype(np.float32)
BLEND = np.outer(_TAPER, _TAPER)


def predict_heights_mm(
    network: TextureNetwork, light: np.ndarray, progress: Progress = ignore_progress
) -> np.ndarray:
    """Patches are the size that the network learnt on, since its edges shape what it sees."""
    corners = product(*(even_starts(side, PATCH_PX, STRIDE_PX) for side in light.shape))
    windows = [np.s_[top : top + PATCH_PX, left : left + PATCH_PX] for top, left in corners]
    total_mm, weight = np.zeros((2, *light.shape), np.float32)
    depths_mm = []
    for first in range(0, len(windows), PATCHES_AT_ONCE):
        some = windows[first : first + PATCHES_AT_ONCE]
        found = _predict(network, np.stack([light[window] for window in some]))
        for window, relief, depth_mm in zip(some, *found, strict=True):
            total_mm[window] += BLEND * depth_mm * (relief - relief.mean())
            weight[window] += BLEND
            depths_mm.append(depth_mm)
        progress(len(depths_mm) / len(windows))
    heights_mm = total_mm / weight
    return heights_mm * (float(np.mean(depths_mm)) / max(peak_depth_mm(heights_mm), 1e-6))


@torch.inference_mode()
def _predict(network: TextureNetwork, patches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    light = torch.from_numpy(patches).float().to(next(network.parameters()).device)
    relief, log_depth = network(torch.cat([light.rot90(turn, (1, 2)) for turn in TURNS]))
    upright = [each.rot90(-turn, (1, 2)) for turn, each in enumerate(relief.chunk(len(TURNS)))]
    depths_mm = log_depth.view(len(TURNS), -1).mean(dim=0).exp()
    return torch.stack(upright).mean(dim=0).cpu().numpy(), depths_mm.cpu().numpy()
