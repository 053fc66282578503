"""What is the same in reading a lot's results and laboratories'."""

from collections.abc import Iterator

from workers.contract import InputFile
from workers.formats.cells import shown
from workers.formats.layout import Layout, fit
from workers.formats.tables import data_rows
from workers.formats.text import NumberedRow
from workers.refusals import CannotRead, NeedsAnswer

LARGEST_VALUE = 1e100
MOST_RESULTS = 1_000_000
MOST_NAMED = 5
NOT_A_NUMBER = "is not a number. Correct it, or leave it blank if there is no result."


def headings_of(layout: Layout) -> list[str]:
    return layout.header or [f"column {at + 1}" for at in range(layout.width)]


def chosen_column(file: InputFile, headings: list[str], name: str) -> int:
    for at, heading in enumerate(headings):
        if heading.strip().casefold() == name.strip().casefold():
            return at
    message = f"{file.name} has no column {shown(name)}. Choose one of its own."
    raise NeedsAnswer("which_column", message, "value_column", headings)


def even_rows(file: InputFile, layout: Layout) -> Iterator[NumberedRow]:
    """Each is as wide as the table."""
    for row, cells in data_rows(file, layout):
        if any(cells[layout.width :]):
            cause = "it has more cells than the table has columns. Check its decimal mark."
            raise row_fault(file, "bad_row", row, cause)
        yield row, fit(cells, layout.width)


def result_in(layout: Layout, cell: str) -> float | None:
    number = layout.number(cell.removesuffix("%"))
    if number is None or not abs(number) < LARGEST_VALUE:
        return None
    # So small a value is an instrument's zero, and its square would be exactly that.
    return number if abs(number) > 1 / LARGEST_VALUE else 0.0


def first_few(places: list[str], separator: str, last_separator: str) -> str:
    more = len(places) - MOST_NAMED
    return separator.join(places[:MOST_NAMED]) + f"{last_separator}and {more:,} more" * (more > 0)


def row_fault(file: InputFile, code: str, row: int, cause: str) -> CannotRead:
    return CannotRead(code, f"{file.name}, row {row}: {cause}")


def too_many_results(file: InputFile, row: int) -> CannotRead:
    return row_fault(file, "too_large", row, f"it has over {MOST_RESULTS:,} results.")
