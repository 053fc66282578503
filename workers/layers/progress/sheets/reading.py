"""Reads a paving record or a plan into rows. A row that cannot be read says why, in `faults`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import Any

from workers.contract import InputFile, Notice, Outcome, Progress, Row, only_file
from workers.formats.cells import has_no_value, is_remark_row, shown
from workers.formats.dates import parse_dates
from workers.formats.layout import Layout, fit, sheet_layouts
from workers.formats.tables import data_rows
from workers.layers.progress.sheets import columns
from workers.layers.progress.sheets.recognition import missing_from
from workers.layers.progress.sheets.spec import SheetSettings
from workers.layers.progress.sheets.values import Column, ends_of, work_of
from workers.refusals import CannotRead

MOST_ROWS = 10_000
MOST_FAULTS_SHOWN = 20
LONGEST_TEXT = 500
NAMES = {
    "from": "from chainage",
    "to": "to chainage",
    "start": "start date",
    "finish": "finish date",
}
TEXTS = ("site", "layer", "lane", "mix", "remarks")


@dataclass
class _Line:
    place: str
    cells: dict[str, str]
    columns: dict[str, Column]
    fault: str = ""


def read_paving(files: Sequence[InputFile], settings: SheetSettings, progress: Progress) -> Outcome:
    return _read(only_file(files), columns.PAVING, settings)


def read_plan(files: Sequence[InputFile], settings: SheetSettings, progress: Progress) -> Outcome:
    return _read(only_file(files), columns.PLAN, settings)


def _read(file: InputFile, kind: columns.Kind, settings: SheetSettings) -> Outcome:
    warnings: list[Notice] = []
    layouts = _tables(file, kind, warnings)
    every = (line for each in layouts for line in _lines(file, each, kind, settings, layouts))
    lines = list(islice(every, MOST_ROWS + 1))
    if len(lines) > MOST_ROWS:
        raise CannotRead("too_large", f"{file.name} has over {MOST_ROWS:,} rows. Split it up.")
    _carry_dates(lines, warnings)
    written = (line.cells[role] for line in lines for role in kind.dates)
    dates = parse_dates(written, settings.date_order, file.name)
    rows = [_row(line, kind, dates) for line in lines]
    faults = [f"{row['place']}: {' '.join(row['faults'])}" for row in rows if row["faults"]]
    if len(faults) == len(rows):
        cause = " ".join(faults[:3]) or "Check that it was saved or copied in full."
        raise CannotRead("no_rows", f"No row of {file.name} can be read. {cause}")
    warnings += [Notice("bad_row", fault) for fault in faults[:MOST_FAULTS_SHOWN]]
    return Outcome({"count": len(rows) - len(faults), "fault_count": len(faults)}, rows, warnings)


def _tables(file: InputFile, kind: columns.Kind, warnings: list[Notice]) -> list[Layout]:
    layouts = sheet_layouts(file, columns.is_known_heading)
    if whole := [layout for layout in layouts if not missing_from(layout, kind)]:
        for each in (layout for layout in layouts if layout not in whole):
            message = f"The sheet {shown(each.sheet or '')} is no {kind.label.lower()}: left out."
            warnings.append(Notice("sheet_left_out", message))
        return whole
    best = min(layouts, key=lambda layout: len(missing_from(layout, kind)))
    order = ", ".join(kind.roles[: kind.roles.index(kind.needs[-1]) + 1])
    if len(columns.columns_of(best)) < 2 and len(kind.needs) < best.width <= len(kind.roles):
        taken = ", ".join(kind.roles[: best.width])
        warnings.append(
            Notice("no_headings", f"With no headings, the columns are read as {taken}.")
        )
        roles = [NAMES.get(role, role) for role in kind.roles[: best.width]]
        return [replace(best, header=roles, preamble=[], first_row=0)]
    lacking = " or ".join(NAMES.get(role, role) for role in missing_from(best, kind))
    raise CannotRead(
        "missing_column",
        f"{file.name} has no {lacking} column. A {kind.label.lower()} needs the headings {order}.",
    )


def _lines(
    file: InputFile,
    layout: Layout,
    kind: columns.Kind,
    settings: SheetSettings,
    every: list[Layout],
) -> Iterator[_Line]:
    header, titles = layout.header or [], columns.titles_of(layout)
    found = {role: at for role, at in columns.columns_of(layout).items() if role in kind.roles}
    _refuse_twins(file, header, found)
    readers = {
        role: Column(header[at[0]], layout, settings.units == "us") for role, at in found.items()
    }
    sheet = f"{layout.sheet}, row" if len(every) > 1 else "Row"
    for number, written in data_rows(file, layout):
        row = fit(written, layout.width)
        cells = {role: "" if has_no_value(row[at[0]]) else row[at[0]] for role, at in found.items()}
        is_note = sum(map(bool, row)) < 2 or not any(cells.values())
        if (is_note and not cells["from"]) or _is_heading_or_total(row):
            continue
        filled = {role: cells.get(role) or titles.get(role, "") for role in kind.roles}
        line = _Line(f"{sheet} {number}", filled, readers)
        if any(written[layout.width :]) and layout.sheet is None:
            line.fault = "It has more cells than there are headings. Check its separators."
        elif found["from"] == found["to"]:
            _split_range(line)
        yield line


def _refuse_twins(file: InputFile, header: list[str], found: dict[str, list[int]]) -> None:
    for role, indexes in found.items():
        if len(indexes) > 1 and role not in ("remarks", "mix", "site"):
            one, other = (shown(header[index]) for index in indexes[:2])
            raise CannotRead(
                "two_columns",
                f"{file.name} has two columns for the {NAMES.get(role, role)}, {one} and {other}. "
                "Remove the one that should not be read.",
            )


def _is_heading_or_total(row: list[str]) -> bool:
    is_wordy = not any(cell[:1].isdigit() for cell in row)
    return is_remark_row(row) or (is_wordy and sum(map(columns.is_known_heading, row)) > 3)


def _split_range(line: _Line) -> None:
    try:
        line.cells["from"], line.cells["to"] = ends_of(line.cells["from"])
    except ValueError as error:
        line.fault = str(error)


def _carry_dates(lines: list[_Line], warnings: list[Notice]) -> None:
    """A day's date is often written once, or merged over its rows."""
    last, carried = "", []
    for line in lines:
        if line.cells.get("date") == "" and last:
            line.cells["date"] = last
            carried.append(line.place)
        last = line.cells.get("date", "")
    if carried:
        more = f" and {len(carried) - 1:,} more" if carried[1:] else ""
        message = f"A row with no date takes the one above: {carried[0]}{more}."
        warnings.append(Notice("date_carried", message))


def _row(line: _Line, kind: columns.Kind, dates: dict[str, Any]) -> Row:
    row: Row = {"place": line.place, "faults": [line.fault] if line.fault else []}
    row |= {
        role: " ".join(line.cells[role].split())[:LONGEST_TEXT]
        for role in TEXTS
        if role in kind.roles
    }
    if line.fault:
        return row
    row["faults"] += [f"It has no {NAMES.get(r, r)}." for r in kind.needs if not line.cells[r]]

    def take(name: str, role: str, read: Callable[[str], Any]) -> None:
        try:
            row[name] = read(line.cells[role]) if line.cells[role] else None
        except ValueError as error:
            row["faults"].append(str(error))

    for role in kind.dates:
        take(role, role, lambda cell: _date(cell, dates))
    row["chainage"] = f"{line.cells['from'][:40]} to {line.cells['to'][:40]}"
    take("from", "from", lambda cell: asdict(line.columns["from"].station(cell)))
    take("to", "to", lambda cell: asdict(line.columns["to"].station(cell)))
    if kind is columns.PAVING:
        take("width_m", "width", lambda cell: line.columns["width"].width_m(cell))
        take("tonnes", "tonnes", lambda cell: line.columns["tonnes"].tonnes(cell))
        take("work", "work", lambda cell: work_of(cell).value)
    return row


def _date(cell: str, dates: dict[str, Any]) -> str:
    if dates[cell] is None:
        raise ValueError(f"{shown(cell)} is not a date. Write it as 2025-03-31.")
    return dates[cell].isoformat()
