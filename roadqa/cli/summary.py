"""An outcome or a refusal, as text for a terminal."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NoReturn

import click

from workers.intervals import interval_keys
from workers.refusals import NeedsAnswer, Refusal

if TYPE_CHECKING:
    # `send` needs no pydantic, and starts faster without it.
    from workers.contract import MethodSpec, Outcome, Row

ROWS_SHOWN = 20
REFUSED = 2


def summary_text(spec: MethodSpec, outcome: Outcome) -> str:
    inferred = ", ".join(f"{name}={_cell(value)}" for name, value in outcome.inferred.items())
    ends = {end for each in spec.quantities for end in interval_keys(each.key)}
    names = [name for name in outcome.values if name not in ends]
    paragraphs = [
        [spec.label, *aligned([_value_cells(spec, outcome, name) for name in names])],
        [f"Read from the file or inferred: {inferred}"] if inferred else [],
        _row_lines(outcome.rows),
        [f"Warning: {warning.message}" for warning in outcome.warnings],
    ]
    return "\n\n".join(printable(lines) for lines in paragraphs if lines)


def refusal_text(refusal: Refusal) -> str:
    lines = [f"Error: {refusal.message}"]
    if isinstance(refusal, NeedsAnswer):
        lines.append(f"Answer with: --set {refusal.setting}={'|'.join(refusal.choices) or 'VALUE'}")
    if refusal.suggestion:
        lines.append(suggestion_text(refusal.suggestion))
    return printable(lines)


def suggestion_text(suggestion: Mapping[str, Any]) -> str:
    pairs = (shlex.quote(f"{name}={value}") for name, value in suggestion.items())
    return f"Try: {' '.join(f'--set {pair}' for pair in pairs)}"


def refuse(refusal: Refusal, as_json: bool) -> NoReturn:
    if as_json:
        click.echo(json.dumps({"error": refusal.as_dict()}))
    else:
        click.echo(refusal_text(refusal), err=True)
    raise click.exceptions.Exit(REFUSED)


def _value_cells(spec: MethodSpec, outcome: Outcome, name: str) -> list[str]:
    value = outcome.values[name]
    quantity = next((quantity for quantity in spec.quantities if quantity.key == name), None)
    if quantity is None or value is None:
        return [name, _cell(value), "", ""]
    amount = f"{value:.{quantity.decimals}f} {quantity.unit}"
    low, high = (outcome.values.get(end) for end in interval_keys(name))
    if low is not None and high is not None:
        amount = f"{amount.strip()} ({low:.{quantity.decimals}f} to {high:.{quantity.decimals}f})"
    return [quantity.label, amount, outcome.basis_of(name), outcome.notes.get(name, "")]


def _row_lines(rows: Sequence[Row]) -> list[str]:
    if not rows:
        return []
    shown = rows[:ROWS_SHOWN]
    names = list(dict.fromkeys(name for row in shown for name in row if _fits(row[name])))
    lines = aligned([names, *([_cell(row.get(name)) for name in names] for row in shown)])
    if len(rows) > ROWS_SHOWN:
        lines.append(f"  and {len(rows) - ROWS_SHOWN} more rows: --out or --json gives them all")
    return lines


def _fits(value: Any) -> bool:
    return value is not None and not isinstance(value, list | dict)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}".rstrip("0").rstrip(".")
    return "-" if value is None else str(value)


def aligned(table: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip_longest(*table, fillvalue="")]
    return ["  " + "  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table]


def printable(lines: Iterable[str]) -> str:
    """Text quoted from a file must not reach the terminal as control codes."""
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)
