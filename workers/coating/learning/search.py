"""A hyperparameter search that goes on from where it was stopped."""

import json
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import optuna

from workers.contract import stage
from workers.learning.card import Table
from workers.learning.checkpoint import fingerprint_of
from workers.learning.learner import Task
from workers.learning.sealed import SUFFIX, read_sealed, write_sealed

Choices = dict[str, Any]
LOG_NAME = f"search{SUFFIX}"
MOST_LISTED = 20
# The paper starts its 800 models with 200 at random.
RANDOM_SHARE = 0.25


def search(
    task: Task,
    ranges: dict[str, tuple[Any, ...] | list[Any]],
    loss_of: Callable[[Choices, Task], float],
    is_bayesian: bool,
) -> tuple[Choices, Table]:
    """A range is a list of options, or a pair of ends. Gives the choices with the least loss."""
    trials, log = task.settings.search_trials, task.work_folder / LOG_NAME
    study, fingerprint = _study(trials, task.settings.seed, is_bayesian), fingerprint_of(task)
    losses = json.loads(read_sealed(log) or "{}").get(fingerprint, [])
    for number in range(trials):
        trial = study.ask()
        choices = {name: _drawn(trial, name, options) for name, options in ranges.items()}
        if number == len(losses):
            share = stage(task.progress, number / trials, (number + 1) / trials)
            losses.append(loss_of(choices, replace(task, progress=share, on_epoch=lambda _: None)))
            write_sealed(log, json.dumps({fingerprint: losses}).encode())
        study.tell(trial, losses[number])
    return study.best_params, _table(study, is_bayesian)


def _study(trials: int, seed: int, is_bayesian: bool) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    if is_bayesian:
        first = max(2, round(RANDOM_SHARE * trials))
        return optuna.create_study(
            sampler=optuna.samplers.TPESampler(n_startup_trials=first, seed=seed)
        )
    return optuna.create_study(sampler=optuna.samplers.RandomSampler(seed))


def _drawn(trial: optuna.Trial, name: str, options: tuple[Any, ...] | list[Any]) -> Any:
    if isinstance(options, list):
        return trial.suggest_categorical(name, options)
    low, high = options
    if isinstance(low, int):
        return trial.suggest_int(name, low, high)
    return trial.suggest_float(name, low, high, log=True)


def _table(study: optuna.Study, is_bayesian: bool) -> Table:
    ranked = sorted(study.trials, key=lambda trial: trial.value or 0)
    names = [name.replace("_", " ").capitalize() for name in study.best_params]
    rows = [
        [str(trial.number + 1), *map(_shown, (*trial.params.values(), trial.value))]
        for trial in ranked[:MOST_LISTED]
    ]
    return Table(
        title="Bayesian search" if is_bayesian else "Random search",
        columns=["Trial", *names, "Validation loss"],
        rows=rows,
        note=f"The best {len(rows)} of {len(ranked)}. The test trays had no part in the choice.",
    )


def _shown(value: Any) -> str:
    if value == math.inf:
        return "failed"
    return f"{value:.3g}" if isinstance(value, float) else str(value)
