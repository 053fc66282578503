"""Training's state after an epoch, as one sealed file: the run's fingerprint, then safetensors."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import torch
from pydantic import TypeAdapter
from safetensors.torch import load, save

from workers.learning.card import Epoch
from workers.learning.learner import Task
from workers.learning.sealed import SUFFIX, read_sealed, write_sealed

Tensors = dict[str, torch.Tensor]
CHECKPOINT_NAME = f"checkpoint{SUFFIX}"
CURVE = TypeAdapter(list[Epoch])


@dataclass
class Checkpoint:
    curve: list[Epoch] = field(default_factory=list)
    weights: Tensors = field(default_factory=dict)
    best: Tensors = field(default_factory=dict)
    optimiser: Tensors = field(default_factory=dict)


def fingerprint_of(task: Task) -> str:
    """Of all that decides the outcome: settings, starting model, split and the files' bytes."""
    digest = hashlib.sha256(task.settings.model_dump_json().encode())
    digest.update(task.start.sha256.encode() if task.start else b"")
    for part in (task.split.training, task.split.validation):
        digest.update(b"part")
        for example in part:
            digest.update(example.model_dump_json().encode())
            for role in example.files:
                digest.update(bytes.fromhex(task.dataset.file(example, role).sha256()))
    return digest.hexdigest()


def write_checkpoint(folder: Path, fingerprint: str, checkpoint: Checkpoint) -> None:
    tensors = {
        f"{part}/{name}": tensor
        for part in ("weights", "best", "optimiser")
        for name, tensor in copied(getattr(checkpoint, part)).items()
    }
    curve = torch.frombuffer(bytearray(CURVE.dump_json(checkpoint.curve)), dtype=torch.uint8)
    write_sealed(folder / CHECKPOINT_NAME, fingerprint.encode() + save(tensors | {"curve": curve}))


def read_checkpoint(folder: Path, fingerprint: str) -> Checkpoint | None:
    """None where there is none, or it is damaged, or it belongs to another run."""
    content = read_sealed(folder / CHECKPOINT_NAME)
    if content is None or not content.startswith(fingerprint.encode()):
        return None
    tensors = load(content[len(fingerprint) :])
    checkpoint = Checkpoint(CURVE.validate_json(tensors.pop("curve").numpy().tobytes()))
    for key, tensor in tensors.items():
        part, name = key.split("/", 1)
        getattr(checkpoint, part)[name] = tensor.clone()
    return checkpoint


def copied(tensors: Tensors) -> Tensors:
    """On the CPU and in the plain layout, as safetensors needs them."""
    plain = torch.contiguous_format
    return {
        name: tensor.detach().to("cpu", memory_format=plain, copy=True)
        for name, tensor in tensors.items()
    }
