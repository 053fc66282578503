"""What one network learns from: balanced windows of the training runs."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from workers.layers.networks.spec import TrainingSettings
from workers.layers.networks.windows import CLASSES, Windows
from workers.learning.loop import Batch, Course

# The optimiser's weight decay is the paper's L2.
L1 = 1e-6
# Where a label starts and ends is a matter of opinion, so no window is taken as certain.
SMOOTHING = 0.1
# So that hours of logs still get checked, and can stop, often.
MOST_BATCHES = 400
MOST_CHECKED, CHECKED_AT_ONCE = 6000, 1024


def course_of(training: Windows, validation: Windows, settings: TrainingSettings) -> Course:
    pools = _pools(training)
    oversampled = len(pools) * max(map(len, pools))
    # Balanced too, or the best epoch would be the one that most often says "not changed".
    count = min(len(CLASSES) * len(validation), MOST_CHECKED)
    checked = _balanced(validation, _pools(validation), count, np.random.default_rng(0))
    return Course(
        draw_batch=partial(_balanced, training, pools, settings.batch_size),
        validation_batches=partial(_parts, checked),
        loss=_loss,
        epochs=settings.epochs,
        batches=min(math.ceil(oversampled / settings.batch_size), MOST_BATCHES),
        learning_rate=settings.learning_rate,
        seed=settings.seed,
        patience=settings.patience,
    )


def _pools(windows: Windows) -> list[np.ndarray]:
    return [np.flatnonzero(windows.classes == number) for number in np.unique(windows.classes)]


def _balanced(
    windows: Windows, pools: list[np.ndarray], count: int, rng: np.random.Generator
) -> Batch:
    """Random oversampling: as many of each class, drawn with replacement."""
    shares = rng.permutation([len(part) for part in np.array_split(range(count), len(pools))])
    places = np.concatenate([rng.choice(*each) for each in zip(pools, shares, strict=True)])
    return torch.from_numpy(windows.take(places)), torch.from_numpy(windows.classes[places])


def _parts(batch: Batch) -> Iterator[Batch]:
    return zip(*(part.split(CHECKED_AT_ONCE) for part in batch), strict=True)


def _loss(network: nn.Module, batch: Batch) -> Tensor:
    windows, classes = batch
    loss = nn.functional.cross_entropy(network(windows).float(), classes, label_smoothing=SMOOTHING)
    return loss + L1 * nn.utils.parameters_to_vector(network.parameters()).abs().sum()
