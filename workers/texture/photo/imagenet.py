"""Makes a starting model for the paper's network from ImageNet weights of a ResNet-101.

python -m workers.texture.photo.imagenet resnet101.safetensors start.rqmodel
"""

import datetime
import sys
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file

from workers.learning.card import Card, DataFacts, Evaluation
from workers.learning.model import pack_model
from workers.learning.weights import weight_files
from workers.refusals import CannotRead
from workers.texture.photo.networks.texture import TextureNetwork, architecture_of
from workers.texture.photo.spec import TrainingSettings


def imagenet_start(weights: Path) -> bytes:
    settings = TrainingSettings(network="paper")
    network = TextureNetwork(settings)
    try:
        encoder = {name: each for name, each in load_file(weights).items() if name[:3] != "fc."}
        network.get_submodule("body.encoder").load_state_dict(encoder)
    except (OSError, SafetensorError, RuntimeError) as error:
        raise CannotRead(
            "bad_model",
            f"{weights.name} holds no ResNet-101. Use a safetensors file whose layers are named "
            "conv1, bn1 and layer1 to layer4.",
        ) from error
    card = Card(
        method="photo",
        architecture=architecture_of(settings),
        settings=settings.model_dump(mode="json"),
        made_at=datetime.datetime.now(datetime.UTC),
        device="none",
        seconds=0,
        data=DataFacts(name=weights.name, simulated=False, groups={}, examples={}),
        evaluation=Evaluation(overall={"n": 0}),
        limits=["Only its encoder has learnt anything. It is a start for training, and no more."],
    )
    return pack_model(card, weight_files(network))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        Path(sys.argv[2]).write_bytes(imagenet_start(Path(sys.argv[1])))
    except CannotRead as refusal:
        sys.exit(refusal.message)
