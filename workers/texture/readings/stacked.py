"""Sheets that list a test's diameters or swings down the page, one to a row."""

from workers.formats.cells import has_no_value, shown
from workers.refusals import CannotAnalyse, NeedsAnswer
from workers.texture.readings.fields import CELLS_JUDGED, Column, Source
from workers.texture.readings.measures import listed
from workers.texture.readings.vocabulary import heading_of, temperature_c_in, wheel_path_in

MAX_ROWS_IN_A_TEST = 50
_NAMING_ROLES = ("point", "station", "latitude", "coordinates")
_MAY_VARY = ("diameter", "swing", "remarks", "temperature")


def unstacked(
    columns: list[Column], numbers: list[int], source: Source
) -> tuple[list[Column], list[int]]:
    """One row for each test, numbered as its first row was."""
    if source.settings.row_holds == "test":
        return columns, numbers
    columns = _with_bpn_as_swings(columns, numbers, source)
    if not (stacks := _stacks(columns, source)):
        return columns, numbers
    tests = _rows_by_test(columns)
    if (longer := next((rows for rows in tests if len(rows) > 1), None)) is None:
        return columns, numbers
    _require_certainty(stacks, [numbers[at] for at in longer], source)
    _refuse_long_test(tests, numbers, source)
    gathered = [
        each
        for column in columns
        for each in (_spread(column, tests) if column in stacks else [_merged(column, tests)])
    ]
    return gathered, [numbers[rows[0]] for rows in tests]


def _with_bpn_as_swings(columns: list[Column], numbers: list[int], source: Source) -> list[Column]:
    """A test's worth of pendulum numbers at one spot may be its swings."""
    pendulum = [column for column in columns if column.role.startswith(("bpn", "swing"))]
    count = source.settings.swing_count
    if count == 1 or [column.role for column in pendulum] != ["bpn"] or _says_more(pendulum[0]):
        return columns
    swung = [Column(c.name, "swing", c.cells) if c.role == "bpn" else c for c in columns]
    tests = _rows_by_test(swung)
    if (rows := next((t for t in tests if count <= len(t) <= 2 * count), None)) is None:
        return columns
    if not source.settings.row_holds:
        raise _question(pendulum[0], [numbers[at] for at in rows], source)
    return swung


def _says_more(bpn: Column) -> bool:
    """A heading with a mean, a wheel path or a temperature in it is a result's."""
    is_qualified = heading_of(bpn.name).is_mean or wheel_path_in(bpn.name)
    return bool(is_qualified) or temperature_c_in(bpn.name) is not None


def _stacks(columns: list[Column], source: Source) -> list[Column]:
    """The columns of readings, if each kind has just one and its cells hold single numbers."""
    readings = [column for column in columns if column.role in ("diameter", "swing")]
    is_stacked = len({column.role for column in readings}) == len(readings) and all(
        _holds_single_readings(column, source) for column in readings
    )
    return readings if is_stacked else []


def _holds_single_readings(column: Column, source: Source) -> bool:
    layout = source.layout_for(column)
    return not heading_of(column.name).is_mean and all(
        len(listed(cell, layout)) == 1 for cell in column.distinct[:CELLS_JUDGED]
    )


def _rows_by_test(columns: list[Column]) -> list[list[int]]:
    """A row goes on with the test above where it repeats its place, or leaves it blank."""
    fixed = [column for column in columns if column.role not in _MAY_VARY]
    tests: list[list[int]] = []
    known: dict[str, str] = {}
    is_named = False
    for at in range(len(columns[0].cells)):
        filled = [column for column in fixed if not has_no_value(column.cells[at])]
        cells = {column.name: column.cells[at] for column in filled}
        if not is_named or any(known.get(name, cell) != cell for name, cell in cells.items()):
            tests.append([])
            known, is_named = {}, any(column.role in _NAMING_ROLES for column in filled)
        tests[-1].append(at)
        known |= cells
    return tests


def _require_certainty(stacks: list[Column], rows: list[int], source: Source) -> None:
    """One swing is no test, but one diameter may be the mean of a patch of its own."""
    if source.settings.row_holds:
        return
    if source.settings.swing_count == 1 or all(column.role != "swing" for column in stacks):
        raise _question(stacks[0], rows, source)
    source.findings.inferred["row_holds"] = "reading"


def _question(column: Column, rows: list[int], source: Source) -> NeedsAnswer:
    return NeedsAnswer(
        "row_holds_needed",
        f"{source.place}: rows {rows[0]} to {rows[-1]} seem to be of one spot, and each has one "
        f"{shown(column.name)}. Say whether such a row is a test of its own, or one reading "
        "of a test that they share.",
        "row_holds",
        ("test", "reading"),
    )


def _refuse_long_test(tests: list[list[int]], numbers: list[int], source: Source) -> None:
    if len(rows := max(tests, key=len)) > MAX_ROWS_IN_A_TEST:
        raise CannotAnalyse(
            "too_many_readings",
            f"{source.place}: rows {numbers[rows[0]]} to {numbers[rows[-1]]} would be one test of "
            f"over {MAX_ROWS_IN_A_TEST} readings. Give each test its own name or chainage.",
        )


def _spread(column: Column, tests: list[list[int]]) -> list[Column]:
    return [
        Column(column.name, column.role, [column.cells[t[n]] if n < len(t) else "" for t in tests])
        for n in range(max(map(len, tests)))
    ]


def _merged(column: Column, tests: list[list[int]]) -> Column:
    """Every remark is kept. Of anything else, the first that is filled in stands."""
    cells = []
    for rows in tests:
        filled = dict.fromkeys(
            column.cells[at] for at in rows if not has_no_value(column.cells[at])
        )
        cells.append("; ".join(filled) if column.role == "remarks" else next(iter(filled), ""))
    return Column(column.name, column.role, cells)
