"""Scores a model second by second, through the same listener that classifies a drive."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from workers.acoustics.classifier.classifier import classifier_of
from workers.acoustics.classifier.labels import UNKNOWN, Kind, labels_of
from workers.acoustics.classifier.listening import Listener
from workers.acoustics.classifier.pieces import Piece, pieces_of
from workers.contract import Progress
from workers.learning.card import Figures, Score, Table
from workers.learning.dataset import Dataset, Example
from workers.learning.model import Model

# The paper's network takes about a second for each, so it is tested on an even sample.
MOST_S_PER_CLASS = {"fast": 20_000, "paper": 60}
# A second's class, the model's answer, the baseline's, and the share of windows right.
Answer = tuple[str, str, str, float]


def score(
    model: Model, dataset: Dataset, examples: Sequence[Example], progress: Progress
) -> list[Score]:
    """One score for each drive, class and microphone."""
    settings = model.card.settings
    with_tyre = settings.get("classes") == "surface_and_tyre"
    rigs = {example.name: labels_of(example).rig for example in examples}
    answers = defaultdict(list)
    most_s = MOST_S_PER_CLASS[settings["network"]]
    for piece in pieces_of(dataset, examples, with_tyre, progress, most_s):
        if answer := _answer(model, piece, rigs[piece.example.name]):
            answers[piece.example.name, piece.kind, piece.microphone].append(answer)
    tags = {example.name: example.tags for example in examples}
    return [
        _score(
            f"{name}: {kind}, microphone {microphone}",
            tags[name] | {"microphone": microphone, "surface": kind.surface},
            some,
        )
        for (name, kind, microphone), some in answers.items()
    ]


def summarise(scores: Sequence[Score]) -> Figures:
    if not scores:
        return {}
    cells, seconds = _cells(scores), [each.figures["seconds"] for each in scores]
    recalls = [_share_pct(row[kind], row.total()) for kind, row in cells.items()]
    means = {
        key: float(np.average([each.figures[key] for each in scores], weights=seconds))
        for key in ("accuracy_pct", "baseline_pct", "unknown_pct", "window_pct")
    }
    return means | {"recall_pct": float(np.mean(recalls)), "seconds": sum(seconds)}


def tabulate(scores: Sequence[Score]) -> list[Table]:
    by_microphone = defaultdict(list)
    for each in scores:
        by_microphone[each.tags["microphone"]].append(each)
    microphones = sorted(by_microphone.items())
    tables = [_confusion("Confusion matrix", scores), _beside_baseline(microphones)]
    if len(microphones) > 1:
        tables += [_confusion(f"Confusion matrix, microphone {n}", some) for n, some in microphones]
    return tables


def _answer(model: Model, piece: Piece, rig: str) -> Answer | None:
    classifier = classifier_of(model)
    kinds = classifier.vocabulary.kinds
    listener = Listener(model, piece.rate_hz, rig)
    listener.feed(piece.samples)
    listener.finish()
    [verdict] = listener.verdicts([(0, len(piece.samples) / piece.rate_hz)], [piece.speed_kmh])
    if verdict.reason in ("silent", "too_short"):
        return None
    windows = [kinds[number] == piece.kind for number in listener.window_probabilities().argmax(1)]
    said, guessed = Kind(verdict.surface, verdict.tyre), kinds[classifier.baseline.class_of(piece)]
    return str(piece.kind), str(said), str(guessed), sum(windows) / max(1, len(windows))


def _score(name: str, tags: dict[str, str], answers: list[Answer]) -> Score:
    truths, said, guessed, windows = zip(*answers, strict=True)
    truth, count = truths[0], len(answers)
    figures = {
        "accuracy_pct": _share_pct(said.count(truth), count),
        "baseline_pct": _share_pct(guessed.count(truth), count),
        "unknown_pct": _share_pct(said.count(UNKNOWN), count),
        "window_pct": _share_pct(sum(windows), count),
        "seconds": count,
    }
    tallies = {json.dumps([truth, each]): float(n) for each, n in Counter(said).items()}
    return Score(name=name, tags=tags, figures=figures, tallies=tallies)


def _cells(scores: Sequence[Score]) -> dict[str, Counter[str]]:
    cells: dict[str, Counter[str]] = defaultdict(Counter)
    for each in scores:
        for key, count in each.tallies.items():
            truth, said = json.loads(key)
            cells[truth][said] += round(count)
    return cells


def _confusion(title: str, scores: Sequence[Score]) -> Table:
    cells = _cells(scores)
    said: Counter[str] = sum(cells.values(), Counter())
    names = [*sorted({*cells, *said} - {UNKNOWN}), UNKNOWN]
    rows = [
        [truth, *(str(row[name]) for name in names), _percent(row[truth], row.total())]
        for truth, row in sorted(cells.items())
    ]
    precisions = [_percent(cells[name][name], said[name]) for name in names[:-1]]
    return Table(
        title=title,
        columns=["Labelled", *names, "Recall"],
        rows=[*rows, ["Precision", *precisions, "", ""]],
        note="Seconds of sound left out of training. Columns are what the model said.",
    )


def _beside_baseline(microphones: list[tuple[str, list[Score]]]) -> Table:
    keys = ("accuracy_pct", "baseline_pct", "unknown_pct")
    figures = {name: summarise(some) for name, some in microphones}
    return Table(
        title="By microphone",
        columns=["Microphone", "Right", "From loudness and speed", "Unknown", "Seconds"],
        rows=[
            [name, *(f"{each[key]:.1f} %" for key in keys), f"{each['seconds']:.0f}"]
            for name, each in figures.items()
        ],
        note="If loudness and speed do as well, this test does not show that the model hears more.",
    )


def _share_pct(part: float, whole: float) -> float:
    return 100 * part / whole


def _percent(part: float, whole: float) -> str:
    return f"{_share_pct(part, whole):.1f} %" if whole else ""
