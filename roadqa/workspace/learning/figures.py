"""A method's errors as tables, in the project's units."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from roadqa.projects.display import Shown
from roadqa.projects.models import Project
from roadqa.training.display import look_of, tag_label
from workers.learning.card import Evaluation, Figures
from workers.learning.learner import LearnerSpec, Metric

ABSENT = "–"


@dataclass(frozen=True)
class Cell:
    text: str
    is_best: bool = False


@dataclass(frozen=True)
class Line:
    label: str
    cells: list[Cell]
    note: str = ""


# A tag, the headings of its columns, and a line for each metric.
Breakdown = tuple[str, list[str], list[Line]]


@dataclass(frozen=True)
class Column:
    """One metric, as one project shows it."""

    metric: Metric
    look: Shown

    @property
    def heading(self) -> str:
        return f"{self.metric.label}, {self.look.unit}" if self.look.unit else self.metric.label

    def number(self, figures: Figures) -> str:
        return self.look.number(figures.get(self.metric.key)) or ABSENT

    def side_by_side(self, figures: Sequence[Figures]) -> list[Cell]:
        """Best as shown: a lead too small to see marks nothing, and neither does a draw of all."""
        texts = [self.number(each) for each in figures]
        values = [each[self.metric.key] for each in figures if self.metric.key in each]
        if len(values) < 2 or len(set(texts) - {ABSENT}) == 1:
            return [Cell(text) for text in texts]
        best = self.look.number((min if self.metric.better == "lower" else max)(values))
        return [Cell(text, text == best) for text in texts]


def columns_of(project: Project, metrics: Sequence[Metric]) -> list[Column]:
    return [Column(each, look_of(project, each.unit, each.decimals)) for each in metrics]


def columns_in(columns: Sequence[Column], figures: Sequence[Figures]) -> list[Column]:
    return [column for column in columns if any(column.metric.key in each for each in figures)]


def count_of(figures: Figures) -> str:
    return f"{figures['n']:,.0f}" if "n" in figures else ABSENT


def breakdowns(columns: Sequence[Column], evaluation: Evaluation) -> list[Breakdown]:
    """A table for each tag, or a single one where there is no tag."""
    return [
        (tag, *_table(columns, {"All": evaluation.overall} | _in_order(values)))
        for tag, values in (evaluation.by_tag or {"": {}}).items()
    ]


def _in_order(values: dict[str, Figures]) -> dict[str, Figures]:
    """Sizes go by their number, so that 8 mm comes before 11 mm."""

    def place(value: str) -> tuple[float, str]:
        size = re.match(r"\d+(\.\d+)?", value)
        return float(size[0]) if size else 0, value

    return {tag_label(value): values[value] for value in sorted(values, key=place)}


def _table(columns: Sequence[Column], parts: dict[str, Figures]) -> tuple[list[str], list[Line]]:
    figures = list(parts.values())
    lines = [
        Line(column.heading, [Cell(column.number(each)) for each in figures])
        for column in columns_in(columns, figures)
    ]
    return list(parts), [Line("Examples, n", [Cell(count_of(each)) for each in figures]), *lines]


def compared(columns: Sequence[Column], evaluations: Sequence[Evaluation]) -> list[Line]:
    figures = [each.overall for each in evaluations]
    return [
        Line(column.heading, column.side_by_side(figures), f"{column.metric.better} is better")
        for column in columns_in(columns, figures)
    ]


def compared_by_tag(column: Column, evaluations: Sequence[Evaluation]) -> list[Line]:
    """All were scored on the same examples, so all have the same tags."""
    lines = []
    for tag in evaluations[0].by_tag:
        of_each = [_in_order(each.by_tag[tag]) for each in evaluations]
        for label, figures in of_each[0].items():
            cells = column.side_by_side([each[label] for each in of_each])
            lines.append(Line(label, cells, f"{tag}, n = {count_of(figures)}"))
    return lines


def setting_lines(learner: LearnerSpec, settings: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return [
        (field.title or name, ("no", "yes")[value] if isinstance(value, bool) else value)
        for name, field in learner.settings.model_fields.items()
        if (value := settings.get(name)) is not None
    ]


def duration_label(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
