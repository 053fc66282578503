"""One training run, and one evaluation. The app's jobs and `roadqa train` both call these."""

import datetime
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from workers.contract import InputFile, Progress, ignore_progress, parse_settings, stage
from workers.learning.card import Card, DataFacts, Epoch, Evaluation, Figures, Score
from workers.learning.dataset import MANIFEST_NAME, Dataset, Example
from workers.learning.learner import LearnerSpec, Task, Trained, Trainer
from workers.learning.model import Model, pack_model, read_model
from workers.learning.split import Split
from workers.refusals import CannotAnalyse, CannotRead

TRAINING_SHARE = 0.95


def trainer_of(learner: LearnerSpec) -> Trainer:
    return resolve_name(learner.trainer)


def open_dataset(learner: LearnerSpec, folder: Path) -> Dataset:
    if learner.folder_reader and folder.is_dir() and not (folder / MANIFEST_NAME).exists():
        return resolve_name(learner.folder_reader)(folder)
    return Dataset.open(folder)


def load_model(learner: LearnerSpec, file: InputFile | None = None) -> Model:
    """The starter, where no file is named. A worker keeps its last few models warm."""
    if file is None and learner.starter is None:
        raise CannotAnalyse("no_model", f"{learner.method} needs a trained model. Train one first.")
    file = file or InputFile.at(learner.starter or "")
    facts = file.path.stat()
    return _load(learner, file, (facts.st_mtime_ns, facts.st_size))


@lru_cache(maxsize=3)
def _load(learner: LearnerSpec, file: InputFile, edition: tuple[int, int]) -> Model:
    model = read_model(file, learner.method)
    trainer_of(learner).check(model)
    return model


def train_model(
    learner: LearnerSpec,
    dataset: Dataset,
    settings: Mapping[str, Any],
    work_folder: Path,
    start: Model | None = None,
    progress: Progress = ignore_progress,
    on_epoch: Callable[[list[Epoch]], None] = lambda curve: None,
    split: Split | None = None,
) -> tuple[Card, bytes]:
    """Gives the card and the packed model. Run again on the same `work_folder`, it resumes."""
    if dataset.manifest.method != learner.method:
        raise CannotRead(
            "bad_dataset",
            f"This is a data set for {dataset.manifest.method}. Train that method with it.",
        )
    parsed = parse_settings(learner.settings, settings, f"Training {learner.method}")
    if start is None and learner.starts_from_starter(parsed):
        start = load_model(learner)
    examples = dataset.manifest.examples
    split = split or learner.splitter(examples, parsed, start.card if start else None)
    work_folder.mkdir(parents=True, exist_ok=True)
    learning = stage(progress, 0, TRAINING_SHARE)
    task = Task(dataset, split, parsed, start, work_folder, learning, on_epoch)
    trained = trainer_of(learner).train(task)
    card = _card(task, trained)
    testing = stage(progress, TRAINING_SHARE, 1)
    untested = Model(card, trained.files, sha256="")
    # A cross-validation ends with a run on everything, and brings its own evaluation.
    if split.test:
        card.evaluation = _evaluation(learner, untested, dataset, split.test, testing)
    return card, pack_model(card, trained.files)


def evaluate(
    learner: LearnerSpec,
    model: Model,
    dataset: Dataset,
    examples: Sequence[Example],
    progress: Progress = ignore_progress,
) -> Evaluation:
    """A group with anything that the model has learnt from is left out."""
    seen = {example.group for example in examples if model.card.has_seen(example)}
    unseen = [example for example in examples if example.group not in seen]
    if not unseen:
        raise CannotAnalyse(
            "nothing_unseen", "The model has learnt from all of these specimens. Add new ones."
        )
    return _evaluation(learner, model, dataset, unseen, progress)


def _evaluation(
    learner: LearnerSpec,
    model: Model,
    dataset: Dataset,
    unseen: Sequence[Example],
    progress: Progress,
) -> Evaluation:
    return evaluation_of(learner, trainer_of(learner).score(model, dataset, unseen, progress))


def evaluation_of(learner: LearnerSpec, scores: list[Score]) -> Evaluation:
    trainer = trainer_of(learner)
    tagged: dict[str, dict[str, list[Score]]] = defaultdict(lambda: defaultdict(list))
    for score in scores:
        for tag, value in score.tags.items():
            tagged[tag][value].append(score)

    def figures(some: list[Score]) -> Figures:
        return {"n": len(some), **trainer.summarise(some)}

    by_tag = {
        tag: {value: figures(some) for value, some in sorted(values.items())}
        for tag, values in tagged.items()
    }
    tables = trainer.tabulate(scores) if hasattr(trainer, "tabulate") else []
    return Evaluation(overall=figures(scores), by_tag=by_tag, scores=scores, tables=tables)


def _card(task: Task, trained: Trained) -> Card:
    learnt_from = (*task.split.training, *task.split.validation)
    sources = {source for example in learnt_from for source in example.sources}
    return Card(
        method=task.dataset.manifest.method,
        architecture=trained.architecture,
        settings=task.settings.model_dump(mode="json"),
        made_at=datetime.datetime.now(datetime.UTC),
        device=trained.device,
        seconds=trained.curve[-1].seconds if trained.curve else 0,
        data=_data_facts(task.dataset, task.split),
        started_from=task.start.sha256 if task.start else "",
        sources=sorted(sources.union(task.start.card.sources if task.start else ())),
        curve=trained.curve,
        evaluation=Evaluation(overall={}),
        limits=trained.limits,
        tables=trained.tables,
    )


def _data_facts(dataset: Dataset, split: Split) -> DataFacts:
    manifest, parts = dataset.manifest, vars(split)
    return DataFacts(
        name=manifest.name,
        simulated=manifest.simulated,
        credit=manifest.credit,
        groups={name: len({each.group for each in part}) for name, part in parts.items()},
        examples={name: len(part) for name, part in parts.items()},
    )
