"""A method's errors as tables, in the project's units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from roadqa.projects.display import Shown, shown
from roadqa.projects.models import Project
from workers.contract import Quantity
from workers.learning.card import Evaluation, Figures
from workers.learning.learner import LearnerSpec, Metric

MM_PER_INCH = 25.4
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


def look_of(project: Project, unit: str, decimals: int) -> Shown:
    in_us = ("in", 1 / MM_PER_INCH) if unit == "mm" else ("", 1.0)
    return shown(project, Quantity("", "", "", unit, decimals, *in_us))


def columns_of(project: Project, metrics: Sequence[Metric]) -> list[Column]:
    return [Column(each, look_of(project, each.unit, each.decimals)) for each in metrics]


def columns_in(columns: Sequence[Column], figures: Sequence[Figures]) -> list[Column]:
    return [column for column in columns if any(column.metric.key in each for each in figures)]


def count_of(figures: Figures) -> str:
    return f"{figures['n']:,.0f}" if "n" in figures else ABSENT


def breakdown(columns: Sequence[Column], evaluation: Evaluation) -> tuple[list[str], list[Line]]:
    """Headings and lines: each metric overall, then for each value of each tag."""
    parts = {"All": evaluation.overall} | {
        f"{tag.capitalize()}: {value}": figures
        for tag, values in evaluation.by_tag.items()
        for value, figures in values.items()
    }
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
    return [
        Line(
            f"{tag.capitalize()}: {value}",
            column.side_by_side([each.by_tag.get(tag, {}).get(value, {}) for each in evaluations]),
            f"n = {count_of(figures)}",
        )
        for tag, values in evaluations[0].by_tag.items()
        for value, figures in values.items()
    ]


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
