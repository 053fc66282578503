"""The `drive` method's `Trainer`."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from workers.acoustics.classifier.baseline import Baseline
from workers.acoustics.classifier.classifier import Classifier, classifier_of
from workers.acoustics.classifier.familiarity import fit_familiarity
from workers.acoustics.classifier.features import HIGHEST_HZ, LOWEST_HZ
from workers.acoustics.classifier.holding_out import GUARD_S
from workers.acoustics.classifier.labels import Kind, labels_of
from workers.acoustics.classifier.lessons import Batches, Lesson, lessons_from
from workers.acoustics.classifier.network import ARCHITECTURES, NETWORKS, Network
from workers.acoustics.classifier.pieces import pieces_of
from workers.acoustics.classifier.scoring import score, summarise, tabulate
from workers.acoustics.classifier.vocabulary import SPEED_REACH, Vocabulary, mark_of
from workers.contract import stage
from workers.learning.dataset import Example
from workers.learning.learner import Task, Trained
from workers.learning.loop import Batch, Course, fit
from workers.learning.model import Model
from workers.refusals import CannotAnalyse

__all__ = ["check", "score", "summarise", "tabulate", "train"]

LEARNING_RATES = {"fast": 0.01, "paper": 0.001}
# The paper takes about 4,000 windows of each class.
MOST_S_PER_CLASS = {"fast": 1500, "paper": 500}
READING_SHARE = 0.3


def train(task: Task) -> Trained:
    split = task.split
    kinds = _kinds([*split.training, *split.validation, *split.test], task.settings.with_tyre)
    network = _starting_network(task, kinds)
    training = _lessons(task, split.training, 0, 0.85 * READING_SHARE)
    validation = _lessons(task, split.validation, 0.85 * READING_SHARE, READING_SHARE)
    _check_heard(kinds, training)
    learning = task.stage(READING_SHARE, 1)
    curve, device = fit(network, _course(task, kinds, training, validation or training), learning)
    classifier = _classifier(task, kinds, network, training + validation)
    architecture, limits = (
        ARCHITECTURES[task.settings.network],
        _limits(task, classifier.vocabulary),
    )
    return Trained(architecture, classifier.files(), device, curve, limits)


def check(model: Model) -> None:
    classifier_of(model)


def _kinds(examples: Sequence[Example], with_tyre: bool) -> list[Kind]:
    every = map(labels_of, examples)
    return sorted({each.kind_of(part, with_tyre) for each in every for part in each.stretches})


def _starting_network(task: Task, kinds: list[Kind]) -> Network:
    torch.manual_seed(task.settings.seed)
    network = NETWORKS[task.settings.network](len(kinds))
    if task.start:
        start = classifier_of(task.start)
        if type(start.network) is not type(network):
            raise CannotAnalyse(
                "other_architecture",
                f"The starting model is a “{task.start.card.architecture}”, and the settings ask "
                "for the other network. Match it, or start from nothing.",
            )
        network.trunk.load_state_dict(start.network.trunk.state_dict())
        if start.vocabulary.kinds == kinds:
            network.head.load_state_dict(start.network.head.state_dict())
    return network


def _lessons(task: Task, examples: list[Example], start: float, end: float) -> list[Lesson]:
    settings, progress = task.settings, stage(task.progress, start, end)
    most_s = MOST_S_PER_CLASS[settings.network]
    pieces = pieces_of(task.dataset, examples, settings.with_tyre, progress, most_s)
    return lessons_from(pieces, settings.network)


def _check_heard(kinds: list[Kind], lessons: list[Lesson]) -> None:
    if unheard := sorted(set(kinds) - {lesson.kind for lesson in lessons}):
        raise CannotAnalyse(
            "too_little_sound",
            f"“{unheard[0]}” has no sound to learn from: its stretches are silent, at a crawl, or "
            "too short once some are left out for testing. Check them, or label more of it.",
        )


def _course(
    task: Task, kinds: list[Kind], training: list[Lesson], validation: list[Lesson]
) -> Course:
    settings = task.settings
    return Course(
        draw_batch=Batches(training, kinds, settings).varied,
        validation_batches=Batches(validation, kinds, settings).fixed,
        loss=_loss,
        epochs=settings.epochs,
        batches=settings.batches,
        learning_rate=settings.learning_rate or LEARNING_RATES[settings.network],
        seed=settings.seed,
    )


def _loss(network: nn.Module, batch: Batch) -> Tensor:
    inputs, classes = batch
    scores = network(inputs).float()
    return nn.functional.cross_entropy(scores, classes[:, None].expand(-1, scores.shape[2]))


def _classifier(
    task: Task, kinds: list[Kind], network: Network, lessons: list[Lesson]
) -> Classifier:
    rigs = {mark_of(labels_of(each).rig) for each in task.split.training + task.split.validation}
    classes = np.array([kinds.index(lesson.kind) for lesson in lessons], np.int64)
    _, places = np.unique([str(lesson.place) for lesson in lessons], return_inverse=True)
    return Classifier(
        Vocabulary(kinds=kinds, rigs=sorted(rigs), speeds_kmh=_speeds_kmh(lessons)),
        network,
        fit_familiarity(np.stack([lesson.print for lesson in lessons]), classes, places),
        Baseline(np.array([lesson.clues for lesson in lessons]), classes),
    )


def _speeds_kmh(lessons: list[Lesson]) -> tuple[float, float] | None:
    slowest, fastest = np.quantile([lesson.speed_kmh for lesson in lessons], [0.01, 0.99]).tolist()
    return None if math.isnan(slowest) else (slowest, fastest)


def _limits(task: Task, vocabulary: Vocabulary) -> list[str]:
    kinds = vocabulary.kinds
    learnt = task.split.training + task.split.validation
    is_within_drives = {each.group for each in learnt} & {each.group for each in task.split.test}
    limits = [
        f"It was tested on road sections left out of drives that it learnt from, {GUARD_S:g} s "
        "apart from them. Another day's drive may go worse: label three or more to test on one."
        if is_within_drives
        else "It was tested on whole drives that it did not learn from.",
        f"It knows {len(kinds)} classes: {'; '.join(map(str, kinds))}. Other sound, and another "
        "rig's, is called unknown, but a new surface that sounds like one of these is not.",
        f"It hears {LOWEST_HZ:g} to {HIGHEST_HZ:,g} Hz, and pays no heed to loudness.",
    ]
    if speeds_kmh := vocabulary.speeds_kmh:
        limits.append(
            f"It learnt at {speeds_kmh[0]:.0f} to {speeds_kmh[1]:.0f} km/h. It errs more at other "
            f"speeds, and says unknown below {speeds_kmh[0] / SPEED_REACH:.0f} and above "
            f"{speeds_kmh[1] * SPEED_REACH:.0f} km/h."
        )
    if task.dataset.manifest.simulated:
        limits.insert(0, "Its data and errors are simulated. Errors on real roads are unknown.")
    return limits
