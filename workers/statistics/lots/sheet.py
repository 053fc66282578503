"""One column of results from a table, which may be all that the table has."""

import numpy as np

from workers.contract import InputFile, Notice
from workers.formats.cells import has_no_value, is_remark_row, looks_numeric, shown
from workers.formats.headers import parse_heading
from workers.formats.layout import Layout, sniff_layout
from workers.refusals import CannotRead, NeedsAnswer
from workers.statistics.laboratories.columns import role_of
from workers.statistics.result_tables import (
    MOST_RESULTS,
    NOT_A_NUMBER,
    chosen_column,
    even_rows,
    first_few,
    headings_of,
    result_in,
    row_fault,
    too_many_results,
)

# Beside those that `role_of` knows, these head numbers that say which test, not what it found.
PLACE_WORDS = {
    *("lot", "sublot", "station", "chainage", "sta", "ch", "km", "offset", "lane", "point"),
    *("core", "from", "to", "n", "nr", "number"),
}


def read_values(file: InputFile, wanted: str | None) -> tuple[np.ndarray, str, list[Notice]]:
    """The values, their column's heading, and what was left out."""
    layout = sniff_layout(file, known=lambda heading: role_of(heading) is not None)
    header = headings_of(layout)
    column = chosen_column(file, header, wanted) if wanted else _likely_column(file, layout, header)
    values: list[float] = []
    blanks = []
    for row, cells in even_rows(file, layout):
        if len(values) >= MOST_RESULTS:
            raise too_many_results(file, row)
        if is_remark_row(cells) or cells == layout.header:
            continue
        if has_no_value(cells[column]):
            blanks.append(str(row))
        elif (value := result_in(layout, cells[column])) is not None:
            values.append(value)
        else:
            raise row_fault(file, "not_a_number", row, f"{shown(cells[column])} {NOT_A_NUMBER}")
    if not values:
        raise _no_values(file)
    return np.array(values), header[column], _left_out(blanks)


def _likely_column(file: InputFile, layout: Layout, header: list[str]) -> int:
    if _may_be_decimal_commas(layout):
        raise CannotRead(
            "ambiguous_commas",
            f"In {file.name}, {shown(','.join(layout.sample[0]))} may be one number or two. Put a "
            "heading above each column, or use decimal points.",
        )
    cells = [[row[at].removesuffix("%") for row in layout.sample] for at in range(layout.width)]
    numeric = [at for at, its in enumerate(cells) if any(map(looks_numeric, its))]
    if not numeric:
        raise _no_values(file)
    named = [at for at in numeric if role_of(header[at]) == "value"]
    likely = [at for at in numeric if not _names_tests(header[at], cells[at], layout)]
    found = named or likely or numeric
    if len(found) == 1 and (named or likely or layout.width == 1):
        return found[0]
    cause = "several columns of numbers" if named or likely else "no column that looks like results"
    message = f"{file.name} has {cause}. Say which holds the results."
    raise NeedsAnswer("which_column", message, "value_column", [header[at] for at in found])


def _names_tests(heading: str, cells: list[str], layout: Layout) -> bool:
    if layout.header is None:
        return len(cells) > 2 and cells == [str(at + 1) for at in range(len(cells))]
    return all(word in PLACE_WORDS or role_of(word) for word in parse_heading(heading).words)


def _may_be_decimal_commas(layout: Layout) -> bool:
    is_bare_pair = (layout.header, layout.separator, layout.width) == (None, ",", 2)
    return is_bare_pair and all(cell.lstrip("-").isdigit() for row in layout.sample for cell in row)


def _left_out(blanks: list[str]) -> list[Notice]:
    rows = first_few(blanks, ", ", " ")
    return [Notice("missing_values", f"Rows with no result were left out: {rows}.")] * bool(blanks)


def _no_values(file: InputFile) -> CannotRead:
    return CannotRead("no_rows", f"{file.name} holds no numbers. Give one result to a row.")
