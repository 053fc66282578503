"""A learning method small enough to check by hand.

A file holds a reading and the true depth, which is twice the reading. The model is one slope.
The starter's is 1, and each epoch halves its distance from the truth.
"""

import datetime
import json
from statistics import mean

from pydantic import Field

from workers.contract import Basis, Outcome, Settings
from workers.learning.card import Card, DataFacts, Epoch, Evaluation, Score
from workers.learning.learner import Trained
from workers.learning.model import pack_model
from workers.refusals import CannotRead

# The number of each epoch that was run, and what a test wants done after one.
epochs_run = []
after_epoch = {}


class ToySettings(Settings):
    epochs: int = Field(default=3, ge=1, le=50, title="Epochs")


def model_file(slope):
    card = Card(
        method="toy",
        architecture="one slope",
        settings={},
        made_at=datetime.datetime(2026, 1, 1, tzinfo=datetime.UTC),
        device="cpu",
        seconds=1,
        data=DataFacts(name="Made up", simulated=True, groups={}, examples={}),
        evaluation=Evaluation(overall={"n": 1, "mae_mm": 0.5}),
    )
    return pack_model(card, {"slope": str(slope).encode()})


def _slope(model):
    return float(model.files["slope"])


def _numbers(file):
    return [float(word) for word in file.path.read_text().split()[:2]]


def train(task):
    checkpoint = task.work_folder / "checkpoint.json"
    fresh = (_slope(task.start), [])
    slope, saved = json.loads(checkpoint.read_text()) if checkpoint.exists() else fresh
    pairs = [_numbers(task.dataset.file(each, "reading")) for each in task.split.training]
    truth = mean(depth / reading for reading, depth in pairs)
    curve, count = [Epoch(**each) for each in saved], task.settings.epochs
    if curve:
        task.on_epoch(curve)
        after_epoch.pop(len(curve), lambda: None)()
    for number in range(len(curve) + 1, count + 1):
        slope = (slope + truth) / 2
        losses = {"training_loss": abs(truth - slope), "validation_loss": abs(truth - slope) + 0.1}
        curve.append(Epoch(number=number, of=count, seconds=10 * number, **losses))
        checkpoint.write_text(json.dumps([slope, [each.model_dump() for each in curve]]))
        epochs_run.append(number)
        task.on_epoch(curve)
        after_epoch.pop(number, lambda: None)()
    limits = [f"{task.split.training[0].name} was the first."]
    return Trained("one slope", {"slope": str(slope).encode()}, "cpu", curve, limits)


def score(model, dataset, examples, progress):
    pairs = [_numbers(dataset.file(each, "reading")) for each in examples]
    return [
        Score(name=each.name, tags=each.tags, figures={"mae_mm": abs(_slope(model) * x - depth)})
        for each, (x, depth) in zip(examples, pairs, strict=True)
    ]


def summarise(scores):
    return {"mae_mm": mean(each.figures["mae_mm"] for each in scores)}


def check(model):
    try:
        _slope(model)
    except (KeyError, ValueError) as error:
        raise CannotRead("bad_model", "The weights do not fit the card.") from error


def recognise(files):
    return None


def analyse(files, settings, progress, model):
    """It claims too much, as a method misled by a card might."""
    return Outcome({"mtd_mm": _slope(model) * _numbers(files[0])[0]}, basis=Basis.VALIDATED)
