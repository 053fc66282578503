"""The `photo` method's `Trainer`."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from workers.contract import Progress, stage
from workers.learning.card import Score
from workers.learning.dataset import Dataset, Example
from workers.learning.learner import Task, Trained
from workers.learning.loop import Course, fit
from workers.learning.model import Model
from workers.learning.weights import load_weights, weight_files
from workers.refusals import CannotAnalyse
from workers.texture.photo.grid import PITCH_MM
from workers.texture.photo.networks.texture import (
    TextureNetwork,
    architecture_of,
    inner_kernels,
    network_of,
    texture_loss,
)
from workers.texture.photo.pairs import Pair, read_pairs
from workers.texture.photo.patches import fixed_batches, random_batch
from workers.texture.photo.prediction import predict_heights_mm
from workers.texture.photo.scoring import DATUM_ABOVE_PEAK_MM, figures_of, summarise

__all__ = ["check", "score", "summarise", "train"]

FINE_TUNING_RATE, FIRST_RATE = 0.001, 0.004
READING_SHARE = 0.1
MOST_NAMED = 20


def train(task: Task) -> Trained:
    network = _starting_network(task)
    # The test part is read now too, so that a fault in it does not cost a finished run.
    (training, validation, _), left_out = _read_parts(task)
    learning = task.stage(READING_SHARE, 1)
    curve, device = fit(network, _course(task, training, validation), learning)
    limits = _limits(task, training, left_out)
    return Trained(architecture_of(task.settings), weight_files(network), device, curve, limits)


def score(
    model: Model, dataset: Dataset, examples: Sequence[Example], progress: Progress
) -> list[Score]:
    pairs, _ = read_pairs(dataset, examples, stage(progress, 0, 0.3))
    scores = []
    for pair in pairs:
        heights_mm = predict_heights_mm(network_of(model), pair.light)
        figures = figures_of(heights_mm, pair.heights_mm.astype(np.float32))
        scores.append(Score(name=pair.example.name, tags=pair.example.tags, figures=figures))
        progress(0.3 + 0.7 * len(scores) / len(pairs))
    return scores


def check(model: Model) -> None:
    network_of(model)


def _starting_network(task: Task) -> TextureNetwork:
    wanted = architecture_of(task.settings)
    if task.start and task.start.card.architecture != wanted:
        raise CannotAnalyse(
            "other_architecture",
            f"The starting model is a “{task.start.card.architecture}”, and the settings ask for a "
            f"“{wanted}”. Match its network, fusion and refinement, or start from nothing.",
        )
    torch.manual_seed(task.settings.seed)
    network = TextureNetwork(task.settings)
    if task.start:
        load_weights(network, task.start)
    return network


def _read_parts(task: Task) -> tuple[list[list[Pair]], list[str]]:
    split = task.split.training, task.split.validation, task.split.test
    ends = READING_SHARE * np.cumsum([0, *map(len, split)]) / sum(map(len, split))
    found = [
        read_pairs(task.dataset, part, stage(task.progress, *ends[place : place + 2].tolist()))
        for place, part in enumerate(split)
    ]
    return [pairs for pairs, _ in found], [cause for _, causes in found for cause in causes]


def _course(task: Task, training: list[Pair], validation: list[Pair]) -> Course:
    settings = task.settings
    return Course(
        draw_batch=partial(random_batch, training, settings.batch_size),
        validation_batches=partial(fixed_batches, validation, settings.batch_size),
        loss=texture_loss,
        epochs=settings.epochs,
        batches=settings.batches,
        learning_rate=settings.learning_rate or (FINE_TUNING_RATE if task.start else FIRST_RATE),
        seconds=settings.minutes and 60 * settings.minutes,
        seed=settings.seed,
        orthogonal=inner_kernels,
    )


def _limits(task: Task, training: list[Pair], left_out: list[str]) -> list[str]:
    depths_mm = [pair.depth_mm for pair in training]
    limits = [
        f"It learnt from {len(training):,} surfaces with an MPD of about {min(depths_mm):.1f} to "
        f"{max(depths_mm):.1f} mm, and knows no others.",
        f"It sees dry pavement from above, at {PITCH_MM} mm a pixel. Narrow voids are guessed.",
        f"REL and δ use depth below a datum {DATUM_ABOVE_PEAK_MM:g} mm above the reference's peak.",
    ]
    if task.dataset.manifest.simulated:
        limits.insert(0, "Its data and errors are simulated. Errors on real roads are unknown.")
    unnamed = len(left_out) - MOST_NAMED
    return limits + left_out[:MOST_NAMED] + [f"{unnamed} more were left out."] * (unnamed > 0)
