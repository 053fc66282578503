"""Training the U-Net on tiles. Unlabelled pixels add nothing to the loss."""

import math
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from workers.coating.learning.lessons import Lesson
from workers.coating.learning.search import Choices, search
from workers.coating.surface.choice import design_of
from workers.coating.surface.design import Activation, Design, NetworkShape
from workers.coating.surface.unet import TILE_PX, UNet, input_of
from workers.learning.card import Epoch
from workers.learning.learner import Task, Trained
from workers.learning.loop import Batch, Course, fit
from workers.learning.weights import load_weights, weight_files
from workers.refusals import CannotAnalyse

UNLABELLED = -1
# The compact form sees whole stones in smaller tiles, and learns quicker from more of them.
TILES = {"paper": (TILE_PX, 4), "compact": (64, 16)}
VALIDATION_BATCHES = 12
FIRST_RATE, FINE_TUNING_RATE = 0.008, 0.002
SEARCH_SHARE = 0.9
# A trial gets this share of the epochs, and the winner then gets them all.
TRIAL_SHARE = 0.3
PAPER_SHAPE = NetworkShape(depth=4, filters=16, blocks=2)
RANGES: dict[str, tuple | list] = {
    "depth": (2, 5),
    "filters": (2, 16),
    "blocks": (1, 3),
    "kernel": (2, 6),
    "activation": list(get_args(Activation)),
    "pooling": (2, 4),
    "learning_rate": (0.0001, 0.1),
}


@dataclass(frozen=True)
class Sheet:
    """One tray's close-up, by row, column and channel, and where its labels lie."""

    images: NDArray[np.float16]
    targets: NDArray[np.int8]
    labelled: NDArray[np.int32]


def sheets_of(lessons: Iterable[Lesson], form: str) -> list[Sheet]:
    sheets = (_sheet(lesson, form) for lesson in lessons)
    return [sheet for sheet in sheets if len(sheet.labelled)]


def learn(
    task: Task, design: Design, training: list[Sheet], validation: list[Sheet]
) -> tuple[Design, Trained]:
    def attempt(task: Task, choices: Choices, epochs: int) -> tuple[Design, UNet, list[Epoch], str]:
        chosen, network = _starting_network(task, design, choices)
        rate = choices.get("learning_rate", FINE_TUNING_RATE if task.start else FIRST_RATE)
        course = _course(task, chosen.form, training, validation)
        return (
            chosen,
            network,
            *fit(network, replace(course, epochs=epochs, learning_rate=rate), task),
        )

    def loss_of(choices: Choices, trial: Task) -> float:
        folder = task.work_folder / " ".join(map(str, choices.values()))
        folder.mkdir(exist_ok=True)
        epochs = math.ceil(TRIAL_SHARE * task.settings.epochs)
        try:
            curve = attempt(replace(trial, work_folder=folder), choices, epochs)[2]
        except CannotAnalyse as refusal:
            if refusal.code != "training_diverged":
                raise
            return math.inf
        finally:
            shutil.rmtree(folder)
        return min(epoch.validation_loss or 0 for epoch in curve)

    choices: Choices = {}
    tables = []
    if task.settings.search_trials:
        searching = task.stage(0, SEARCH_SHARE)
        choices, table = search(searching, RANGES, loss_of, is_bayesian=True)
        tables, task = [table], task.stage(SEARCH_SHARE, 1)
    chosen, network, curve, device = attempt(task, choices, task.settings.epochs)
    name = f"U-Net, {chosen.form}, depth {chosen.shape.depth}, {chosen.shape.filters} filters"
    return chosen, Trained(name, weight_files(network), device, curve, tables=tables)


def _sheet(lesson: Lesson, form: str) -> Sheet:
    labels, inside = lesson.labels_for(form), lesson.view.closeup_for(form).inside
    targets = labels.astype(np.int8)
    targets[(labels == 0) & (inside | (form == "compact"))] = UNLABELLED
    images = np.moveaxis(input_of(lesson.view, form), 0, 2).astype(np.float16, order="C")
    spare = [(0, max(0, TILES[form][0] - side)) for side in labels.shape]
    targets = np.pad(targets, spare, constant_values=UNLABELLED)
    return Sheet(
        np.pad(images, [*spare, (0, 0)]), targets, np.flatnonzero(targets > 0).astype(np.int32)
    )


def _starting_network(task: Task, design: Design, choices: Choices) -> tuple[Design, UNet]:
    shape = PAPER_SHAPE if design.form == "paper" else NetworkShape()
    if task.start:
        start = design_of(task.start)
        # What it knew of photos and of lights is not forgotten in a short training.
        kept = {kind: True for kind in ("knows_photos", "knows_lights") if getattr(start, kind)}
        design, shape = design.model_copy(update=kept), start.shape
    design = design.model_copy(update={"shape": NetworkShape(**choices) if choices else shape})
    torch.manual_seed(task.settings.seed)
    network = UNet(design)
    if task.start:
        load_weights(network, task.start)
    return design, network


def _course(task: Task, form: str, training: list[Sheet], validation: list[Sheet]) -> Course:
    return Course(
        draw_batch=partial(_batch, training, form),
        validation_batches=partial(_fixed_batches, validation, form),
        loss=_squared_error if form == "paper" else _cross_entropy,
        epochs=task.settings.epochs,
        batches=task.settings.batches,
        learning_rate=FIRST_RATE,
        seed=task.settings.seed,
        orthogonal=_inner_kernels,
    )


def _batch(sheets: list[Sheet], form: str, rng: np.random.Generator) -> Batch:
    side, count = TILES[form]
    tiles = [_tile(sheets[index], side, rng) for index in rng.integers(len(sheets), size=count)]
    images, targets = (torch.from_numpy(np.stack(part)) for part in zip(*tiles, strict=True))
    images, targets = images.permute(0, 3, 1, 2).float(), targets.long()
    flips = [axis for axis in (-1, -2) if rng.random() < 0.5]
    images, targets = images.flip(flips), targets.flip(flips)
    return (images.mT, targets.mT) if rng.random() < 0.5 else (images, targets)


def _tile(sheet: Sheet, side: int, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """Somewhere about a labelled pixel."""
    place = np.unravel_index(rng.choice(sheet.labelled), sheet.targets.shape)
    corner = np.array(place) - rng.integers(side // 4, 3 * side // 4, 2)
    top, left = corner.clip(0, np.array(sheet.targets.shape) - side)
    window = np.s_[top : top + side, left : left + side]
    return sheet.images[window], sheet.targets[window]


def _fixed_batches(sheets: list[Sheet], form: str) -> Iterator[Batch]:
    rng = np.random.default_rng(0)
    return (_batch(sheets, form, rng) for _ in range(min(VALIDATION_BATCHES, 2 * len(sheets))))


def _squared_error(network: nn.Module, batch: Batch) -> Tensor:
    images, targets = batch
    return (network(images)[:, 0].float() - targets)[targets != UNLABELLED].square().mean()


def _cross_entropy(network: nn.Module, batch: Batch) -> Tensor:
    images, targets = batch
    scores = network(images).float().contiguous()
    return functional.cross_entropy(scores, targets - 1, ignore_index=UNLABELLED - 1)


def _inner_kernels(network: nn.Module) -> list[nn.Parameter]:
    return [weights for weights in network.parameters() if weights.ndim == 4][1:-1]
