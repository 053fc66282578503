"""Training's state after an epoch, as one safetensors file that is replaced whole."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path

import torch
from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from workers.learning.card import Epoch
from workers.learning.learner import Task

Tensors = dict[str, torch.Tensor]
CHECKPOINT_NAME = "checkpoint.safetensors"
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
    facts = {"fingerprint": fingerprint, "curve": CURVE.dump_json(checkpoint.curve).decode()}
    draft = folder / f"{CHECKPOINT_NAME}.part"
    with draft.open("wb") as stream:
        stream.write(save(tensors, facts))
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(folder / CHECKPOINT_NAME)


def read_checkpoint(folder: Path, fingerprint: str) -> Checkpoint | None:
    """None where there is none, or it is damaged, or it belongs to another run."""
    try:
        with safe_open(folder / CHECKPOINT_NAME, "pt") as file:
            facts = file.metadata() or {}
            if facts.get("fingerprint") != fingerprint:
                return None
            checkpoint = Checkpoint(CURVE.validate_json(facts["curve"]))
            for key in list(file.keys()):
                part, name = key.split("/", 1)
                getattr(checkpoint, part)[name] = file.get_tensor(key).clone()
            return checkpoint
    except (OSError, SafetensorError):
        return None


def copied(tensors: Tensors) -> Tensors:
    """On the CPU and in the plain layout, as safetensors needs them."""
    plain = torch.contiguous_format
    return {
        name: tensor.detach().to("cpu", memory_format=plain, copy=True)
        for name, tensor in tensors.items()
    }
