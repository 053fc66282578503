"""The training loop for every torch network.

Each epoch draws from its own seed, so a resumed run ends with the very weights that an unbroken
one would have on the same CPU. A time limit paces the run by the clock, which cannot be repeated.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from time import perf_counter

import numpy as np
import torch
from torch import Tensor, nn

from workers.learning.card import Epoch
from workers.learning.checkpoint import (
    Checkpoint,
    copied,
    fingerprint_of,
    read_checkpoint,
    write_checkpoint,
)
from workers.learning.devices import best_device, device_name, mixed_precision
from workers.learning.learner import Task
from workers.learning.optimiser import Optimiser
from workers.refusals import CannotAnalyse

Batch = Sequence[Tensor]
WARM_UP_SHARE = 0.04
LONGEST_GRADIENT = 2.0


@dataclass(frozen=True)
class Course:
    """What a method wants learnt, and for how long."""

    draw_batch: Callable[[np.random.Generator], Batch]
    # The same batches at every call.
    validation_batches: Callable[[], Iterable[Batch]]
    # The mean over a batch, which is already on the network's device.
    loss: Callable[[nn.Module, Batch], Tensor]
    epochs: int
    batches: int
    learning_rate: float
    weight_decay: float = 0.02
    seconds: float | None = None
    seed: int = 0
    # Training stops early after this many epochs with no lower validation loss.
    patience: int | None = None
    # The weights that take Muon's steps instead of AdamW's.
    orthogonal: Callable[[nn.Module], Sequence[Tensor]] = lambda network: ()


def fit(network: nn.Module, course: Course, task: Task) -> tuple[list[Epoch], str]:
    """Leaves `network` with its best epoch's weights. Gives the curve and the device's name."""
    run = _Run(network, course, task)
    if run.state.curve:
        task.on_epoch(list(run.state.curve))
    while not run.is_over():
        run.epoch()
        task.on_epoch(list(run.state.curve))
    network.load_state_dict(run.state.best)
    network.eval()
    return run.state.curve, device_name(run.device)


class _Run:
    def __init__(self, network: nn.Module, course: Course, task: Task) -> None:
        self.course, self.task, self.device = course, task, best_device()
        self.network = network.to(self.device)
        self.optimiser = Optimiser(network, course.orthogonal(network), course.weight_decay)
        self.fingerprint = fingerprint_of(task)
        self.state = read_checkpoint(task.work_folder, self.fingerprint) or Checkpoint()
        self.began = perf_counter()
        if self.state.curve:
            self._resume()

    def is_over(self) -> bool:
        curve = self.state.curve
        return bool(curve) and curve[-1].number == curve[-1].of

    def epoch(self) -> None:
        number = len(self.state.curve) + 1
        training_loss, validation_loss = self._learn(number), self._validate(number)
        if not math.isfinite(training_loss + validation_loss):
            raise CannotAnalyse(
                "training_diverged", "The loss grew without limit. Lower the learning rate."
            )
        if all(validation_loss < (past.validation_loss or 0) for past in self.state.curve):
            self.state.best = copied(self.network.state_dict())
        losses = [*(past.validation_loss or 0 for past in self.state.curve), validation_loss]
        is_stale = number - 1 - int(np.argmin(losses)) >= (self.course.patience or math.inf)
        is_last = is_stale or self._share_done(number * self.course.batches) >= 1
        self.state.curve.append(
            Epoch(
                number=number,
                of=number if is_last else self.course.epochs,
                seconds=perf_counter() - self.began,
                training_loss=training_loss,
                validation_loss=validation_loss,
            )
        )
        self._save()

    def _learn(self, number: int) -> float:
        rng = np.random.default_rng([self.course.seed, number])
        torch.manual_seed(rng.integers(2**63))
        self.network.train()
        losses = []
        for step in range((number - 1) * self.course.batches, number * self.course.batches):
            losses.append(self._step(self.course.draw_batch(rng), self._share_done(step + 0.5)))
            self.task.progress(share := self._share_done(step + 1))
            if share >= 1:
                break
        return float(np.mean(losses))

    def _step(self, batch: Batch, share_done: float) -> float:
        """The rate climbs briefly, then falls in a line to nothing."""
        rate = self.course.learning_rate * min(share_done / WARM_UP_SHARE, 1 - share_done)
        for group in self.optimiser.param_groups:
            group["lr"] = rate
        self.optimiser.zero_grad()
        loss = self._loss(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), LONGEST_GRADIENT, foreach=True)
        self.optimiser.step()
        return loss.item()

    @torch.no_grad()
    def _validate(self, number: int) -> float:
        self.network.eval()
        losses, sizes = [], []
        for batch in self.course.validation_batches():
            losses.append(self._loss(batch).item())
            sizes.append(len(batch[0]))
            self.task.progress(self._share_done(number * self.course.batches))
        return float(np.average(losses, weights=sizes))

    def _loss(self, batch: Batch) -> Tensor:
        with mixed_precision(self.device):
            return self.course.loss(self.network, [part.to(self.device) for part in batch])

    def _share_done(self, steps: float) -> float:
        by_clock = (perf_counter() - self.began) / (self.course.seconds or math.inf)
        return min(1.0, max(by_clock, steps / (self.course.epochs * self.course.batches)))

    def _save(self) -> None:
        self.state.weights = self.network.state_dict()
        self.state.optimiser = {
            f"{index}.{name}": tensor
            for index, moments in self.optimiser.state_dict()["state"].items()
            for name, tensor in moments.items()
        }
        write_checkpoint(self.task.work_folder, self.fingerprint, self.state)

    def _resume(self) -> None:
        self.network.load_state_dict(self.state.weights)
        restored = self.optimiser.state_dict()
        for key, tensor in self.state.optimiser.items():
            index, name = key.split(".")
            restored["state"].setdefault(int(index), {})[name] = tensor
        self.optimiser.load_state_dict(restored)
        self.began -= self.state.curve[-1].seconds
