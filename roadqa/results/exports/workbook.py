from collections.abc import Iterator

from roadqa.results.exports.grid import Grid
from roadqa.results.queries.reading import measurements_of
from roadqa.results.queries.selection import Selection
from workers.formats.xlsx_output import Sheet, workbook_of
from workers.refusals import Refusal

# A workbook cannot be sent until it is whole, and one this long takes about a minute.
MOST_ROWS = 250_000


def xlsx_parts(selection: Selection, grid: Grid) -> Iterator[bytes]:
    if (count := sum(map(len, measurements_of(selection)))) > MOST_ROWS:
        raise Refusal(
            "too_many_rows",
            f"These are {count:,} values, and a workbook takes {MOST_ROWS:,}. Narrow the filters, "
            "or download CSV or GeoPackage, which have no limit.",
        )
    return _parts(selection, grid)


def _parts(selection: Selection, grid: Grid) -> Iterator[bytes]:
    rows = (row for frame in grid.rows(selection) for row in frame.iter_rows())
    yield workbook_of(Sheet("Measurements", grid.columns, rows))
