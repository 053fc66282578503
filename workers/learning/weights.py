"""A torch network's weights within a model file."""

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import nn

from workers.learning.checkpoint import copied
from workers.learning.model import Model, unfit_model

WEIGHTS_NAME = "weights.safetensors"


def weight_files(network: nn.Module) -> dict[str, bytes]:
    return {WEIGHTS_NAME: save(copied(network.state_dict()))}


def load_weights(network: nn.Module, model: Model) -> None:
    try:
        weights = load(model.files[WEIGHTS_NAME])
        network.load_state_dict(weights)
    except (KeyError, SafetensorError, RuntimeError) as error:
        raise unfit_model() from error
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise unfit_model()
