"""Either network with its depth head, and the loss that both learn by.

A regressed height map is the mean of every surface that fits the photo, so it is too flat. The
relief is therefore learnt in units of the texture's depth, and that depth is learnt on its own.
"""

from functools import lru_cache

import torch
from pydantic import ValidationError
from torch import Tensor, nn
from torch.nn import functional

from workers.learning.devices import best_device
from workers.learning.loop import Batch
from workers.learning.model import Model
from workers.learning.weights import load_weights, unfit_model
from workers.texture.photo.networks.compact import CompactNetwork
from workers.texture.photo.networks.paper import PaperNetwork
from workers.texture.photo.spec import TrainingSettings

HEAD_WIDTH = 128
# The mean of a normalised feature after ReLU.
TYPICAL_FEATURE = 0.4
BERHU_SHARE = 0.2
DEPTH_WEIGHT = 0.6
# A step in the head moves every patch's depth at once, so its steps are kept small.
HEAD_GAIN = 0.25
# In the log of the depth: errors under 10 % count by their square.
DEPTH_KNEE = 0.1


class TextureNetwork(nn.Module):
    def __init__(self, settings: TrainingSettings) -> None:
        super().__init__()
        kind = PaperNetwork if settings.network == "paper" else CompactNetwork
        self.body = kind(settings.fusion, settings.refinement)
        self.depth = nn.Sequential(
            nn.Linear(kind.summary_size, HEAD_WIDTH), nn.ReLU(), nn.Linear(HEAD_WIDTH, 1)
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, light: Tensor) -> tuple[Tensor, Tensor]:
        """From patches, their relief and the log of their depth in mm."""
        relief, summary = self.body(light[:, None].contiguous(memory_format=torch.channels_last))
        with torch.autocast(light.device.type, enabled=False):
            return relief[:, 0].float(), HEAD_GAIN * self.depth(summary.float() - TYPICAL_FEATURE)[
                :, 0
            ]


def architecture_of(settings: TrainingSettings) -> str:
    name = PaperNetwork.name if settings.network == "paper" else CompactNetwork.name
    extras = ["multi-scale fusion"] * settings.fusion + ["edge refinement"] * settings.refinement
    return ", ".join([name, *extras])


def settings_of(model: Model) -> TrainingSettings:
    try:
        return TrainingSettings.model_validate(model.card.settings)
    except ValidationError as error:
        raise unfit_model() from error


@lru_cache(maxsize=3)
def network_of(model: Model) -> TextureNetwork:
    network = TextureNetwork(settings_of(model))
    load_weights(network, model)
    return network.to(best_device()).eval()


def inner_kernels(network: nn.Module) -> list[Tensor]:
    """Of the compact network. The paper's learns by Adam alone, as it was published."""
    body = network.get_submodule("body")
    if not isinstance(body, CompactNetwork):
        return []
    inner = (*body.encoder[1:], body.narrowers, body.decoder)
    return [each for part in inner for each in part.parameters() if each.dim() == 4]


def berhu(errors: Tensor) -> Tensor:
    """Absolute up to a fifth of the largest error, and squared beyond, with no step between."""
    sizes = errors.abs()
    knee = (BERHU_SHARE * sizes.max().detach()).clamp(min=1e-6)
    return sizes + functional.relu(sizes - knee).square() / (2 * knee)


def texture_loss(network: nn.Module, batch: Batch) -> Tensor:
    """A photo cannot show the level of its patch, so errors count from their own mean."""
    light, true_relief, known, true_log_depth = batch
    relief, log_depth = network(light)
    errors = (relief - true_relief) * known
    levels = errors.sum(dim=(1, 2), keepdim=True) / known.sum(dim=(1, 2), keepdim=True).clamp(min=1)
    relief_loss = berhu(errors - levels * known).sum() / known.sum().clamp(min=1)
    depth_loss = functional.smooth_l1_loss(log_depth, true_log_depth, beta=DEPTH_KNEE)
    return relief_loss + DEPTH_WEIGHT * depth_loss
