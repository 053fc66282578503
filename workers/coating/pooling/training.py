"""Training on many laboratories' trays. An example's group is its laboratory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workers.coating.learning.spec import LEARNER
from workers.contract import InputFile, Progress, stage
from workers.learning.card import Card, Evaluation, Score
from workers.learning.dataset import Dataset
from workers.learning.model import pack_model, read_model
from workers.learning.split import Split
from workers.learning.training import evaluation_of, train_model

MOST_FOLDS = 5
HOW_TESTED = (
    "Each tray was scored by a model that had seen nothing from its laboratory. This model then "
    "learnt from all of them. Validate it on your own trays before you rely on it."
)


def splits_by_laboratory(dataset: Dataset) -> list[Split]:
    """Every laboratory is left out once. Past five, several are left out together."""
    examples = dataset.manifest.examples
    groups = sorted({example.group for example in examples})
    folds = [groups[start::MOST_FOLDS] for start in range(min(MOST_FOLDS, len(groups)))]
    return [
        Split(
            [each for each in examples if each.group not in left_out],
            [],
            [each for each in examples if each.group in left_out],
        )
        for left_out in folds
    ]


def train_across_laboratories(
    dataset: Dataset, settings: Mapping[str, Any], work_folder: Path, progress: Progress
) -> tuple[Card, bytes]:
    splits = [*splits_by_laboratory(dataset), Split(dataset.manifest.examples, [], [])]
    scores: list[Score] = []
    for number, split in enumerate(splits):
        share = stage(progress, number / len(splits), (number + 1) / len(splits))
        folder = work_folder / str(number)
        card, packed = train_model(LEARNER, dataset, settings, folder, progress=share, split=split)
        scores += card.evaluation.scores
    (work_folder / "model").write_bytes(packed)
    files = read_model(InputFile.at(work_folder / "model"), LEARNER.method).files
    card = _anonymous(card, scores, len(dataset.manifest.examples))
    return card, pack_model(card, files)


def _anonymous(card: Card, scores: list[Score], trays: int) -> Card:
    """Totals only: a count for each laboratory, or of laboratories, would match codes to names."""
    whole = evaluation_of(LEARNER, scores)
    evaluation = Evaluation(overall=whole.overall, tables=whole.tables)
    counts = {"training": trays, "validation": 0, "test": len(scores)}
    data = card.data.model_copy(update={"groups": counts, "examples": counts})
    limits = [*card.limits, HOW_TESTED]
    changes = {"evaluation": evaluation, "data": data, "sources": [], "limits": limits}
    return card.model_copy(update=changes)
