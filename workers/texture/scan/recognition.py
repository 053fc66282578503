"""Whether a file is a surface scan, from its head and a few lines further on."""

from collections.abc import Sequence

import numpy as np

from workers.contract import InputFile, Inspection
from workers.formats import text
from workers.formats.cells import has_no_value, parse_number
from workers.formats.headers import parse_heading
from workers.formats.layout import Layout, sniff_layout
from workers.formats.profile_head import spot_facts
from workers.formats.scans import ply, tiff
from workers.formats.scans.matrix import label_row
from workers.formats.scans.shapes import Numbers
from workers.formats.scans.table import WIDEST_LIST, named_axes, point_columns, stated_above
from workers.refusals import Refusal

SURE, LIKELY = 0.95, 0.85
# A picture or a damaged file is claimed only so that its refusal can name the cause.
FOR_THE_CAUSE = 0.3
FEWEST_POINT_ROWS = 150
FEWEST_GRID_ROWS = 10
LONG_LINE_CELLS = 200
TIME_WORDS = {"t", "time", "timestamp", "seconds", "s", "ms", "millis", "date"}
PROBES = 60
PROBE_BYTES = 1024
PREVIEW_COLUMNS = 12


def recognise(files: Sequence[InputFile]) -> Inspection | None:
    if len(files) != 1:
        return None
    file = files[0]
    if tiff.is_tiff(file):
        return _image(file)
    if ply.is_ply(file):
        return Inspection("scan", "PLY point cloud", SURE)
    try:
        return _table(file, sniff_layout(file))
    except Refusal:
        return None


def _image(file: InputFile) -> Inspection:
    try:
        with tiff.opened_heights(file) as (_, page):
            facts = {"rows": page.shape[0], "columns": page.shape[1]}
            return Inspection("scan", "TIFF height map", SURE, facts=facts)
    except Refusal:
        return Inspection("scan", "TIFF image", FOR_THE_CAUSE)


def _table(file: InputFile, layout: Layout) -> Inspection | None:
    if named := named_axes(layout):
        is_scan = not _leads_with_time(layout, named) and _is_point_list(file, layout, named)
        found = is_scan and ("XYZ points", SURE)
    elif stated_above(layout).columns:
        found = ("ESRI ASCII height grid", SURE)
    elif layout.width > WIDEST_LIST:
        found = _is_matrix(layout) and ("Height grid", LIKELY)
    else:
        is_scan = (not layout.header or _opens_with_scan_line(layout)) and _is_point_list(
            file, layout, None
        )
        found = is_scan and ("XYZ points", LIKELY)
    if not found:
        return None
    preview = layout.preview(PREVIEW_COLUMNS)
    columns = (layout.header or [])[:PREVIEW_COLUMNS]
    return Inspection("scan", *found, columns, preview, spot_facts(file, layout))


def _leads_with_time(layout: Layout, named: list[int]) -> bool:
    """Motion sensors log an x, y and z too."""
    leading = (layout.header or [])[: min(named)]
    return any(TIME_WORDS.intersection(parse_heading(cell).words) for cell in leading)


def _opens_with_scan_line(layout: Layout) -> bool:
    """Under unknown headings: one of the first two columns stands still while the other creeps."""
    if layout.width < 3 or len(layout.sample) < FEWEST_POINT_ROWS:
        return False
    slow, fast = np.sort(np.abs(np.diff(_numbers(layout.sample[:20], layout)[:, :2], axis=0))).T
    return bool(not slow.any() and 0 < fast.min() <= fast.max() < 4 * fast.min() < 4)


def _is_matrix(layout: Layout) -> bool:
    """Numbers only, under no headings or under one heading numbered along the row."""
    rows = layout.sample[bool(label_row(layout)) :][: 2 * FEWEST_GRID_ROWS]
    names = {
        tuple(word for word in parse_heading(cell).words if not word.isdigit())
        for cell in (layout.header or [])[1 : 2 * WIDEST_LIST]
    }
    if len(names) > 1 or (len(rows) < FEWEST_GRID_ROWS and layout.width < LONG_LINE_CELLS):
        return False
    cells = [cell for row in rows for cell in row[: 2 * WIDEST_LIST] if not has_no_value(cell)]
    words = sum(parse_number(cell, layout.decimal_comma) is None for cell in cells)
    return words <= 0.01 * len(cells)


def _is_point_list(file: InputFile, layout: Layout, named: list[int] | None) -> bool:
    if len(layout.sample) < FEWEST_POINT_ROWS or layout.width < 3:
        return False
    head = _numbers(layout.sample, layout)
    if layout.sheet is not None:
        return named is not None
    spread = _numbers(_rows_throughout(file, layout), layout)
    if len(spread) < PROBES / 2:
        return False
    columns = named or _unnamed_axes(head, spread)
    if not columns:
        return False
    head, spread = head[:, columns], spread[:, columns]
    spread = spread[np.isfinite(spread).all(axis=1)]
    return len(spread) >= PROBES / 4 and _covers_area(head, spread, named is not None)


def _unnamed_axes(head: Numbers, spread: Numbers) -> list[int] | None:
    numbered = bool((np.diff(head[:, 0]) == 1).all()) and _ascends(spread[:, 0])
    if not (columns := point_columns(spread[:, numbered:])):
        return None
    return [column + numbered for column in columns]


def _covers_area(head: Numbers, spread: Numbers, named: bool) -> bool:
    """A trace or a centreline advances at every row. A scan goes back over its area."""
    if not np.ptp(spread, axis=0).all() or np.abs(np.corrcoef(spread[:, :2].T)).min() > 0.98:
        return False
    advancing = [
        _ascends(sign * spread[:, axis]) and np.mean(sign * np.diff(head[:, axis]) > 0) > 0.6
        for axis in (0, 1)
        for sign in (1, -1)
    ]
    if not any(advancing):
        return True
    # Sorted or slightly skewed scans advance on one axis too, but leap about on the other.
    other = spread[:, 1 if any(advancing[:2]) else 0]
    leaps = np.abs(np.diff(other)).mean() > 0.5 * other.std()
    return bool(leaps and (named or other.std() > 5 * spread[:, 2].std() > 0.001 * other.std()))


def _ascends(values: Numbers) -> bool:
    return bool((np.diff(values) >= 0).all())


def _rows_throughout(file: InputFile, layout: Layout) -> list[list[str]]:
    """The head of a scan is a single line, which looks just like a laser profile."""
    shares = np.sort(np.random.default_rng(0).uniform(0.05, 0.95, PROBES))
    lines = []
    with file.path.open("rb") as stream:
        for share in shares:
            stream.seek(int(share * file.path.stat().st_size))
            # Numbers are ASCII, so without its zeros UTF-16 reads like any other encoding.
            lines += stream.read(PROBE_BYTES).replace(b"\0", b"").splitlines()[1:-1][:1]
    decoded = [line.decode("ascii", errors="replace") for line in lines]
    return [cells for _, cells in text.split_rows(file, decoded, layout.separator)]


def _numbers(rows: list[list[str]], layout: Layout) -> Numbers:
    whole = [cells[: layout.width] for cells in rows if len(cells) >= layout.width]
    numbers = [[parse_number(cell, layout.decimal_comma) for cell in cells] for cells in whole]
    return np.array(numbers, dtype=float).reshape(-1, layout.width)
