"""Serial dumps, in which each line names its values: "accel, 26, 92, 8095" or "ax=0.1 ay=0.2"."""

import re
from collections import Counter
from itertools import groupby

import polars as pl

from workers.contract import InputFile
from workers.formats import text
from workers.formats.header_rows import KnownHeading
from workers.formats.layout import Layout

STAMP = r"^\[?((?:\d{4}-\d\d-\d\d[T _])?\d\d?[:-]\d\d[:-]\d\d(?:[.:_-]\d+)?Z?)"
TAG = r"\b[A-Za-z_][\w/^²]*(?: ?[(\[][^)\]]{1,12}[)\]])?"
NUMBER = r"-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"
_TOKEN = re.compile(f"({TAG})|{NUMBER}")


def layout_of(file: InputFile, known: KnownHeading) -> Layout | None:
    lines, encoding = text.read_head(file)
    lines = [line[:2000] for line in lines]
    shapes = Counter(_headings(line) for line in lines[-20:] if line.strip())
    headings = shapes.most_common(1)[0][0] if shapes else ()
    if sum(map(known, headings)) < 4:
        return None
    first = next(index for index, line in enumerate(lines) if _headings(line) == headings)
    width = len(headings)
    layout = Layout([], list(headings), width, first + 1, [], False, ",", encoding, None)
    rows = cells_of("".join(lines[first:]), layout).drop("beyond").drop_nulls().rows()
    layout.sample.extend(map(list, rows))
    return layout if rows else None


def _headings(line: str) -> tuple[str, ...]:
    stamp = re.match(STAMP, line)
    tags = [match[1] for match in _TOKEN.finditer(line, stamp.end() if stamp else 0)]
    headings, tag = ["clock"] if stamp else [], ""
    for is_tag, run in groupby(tags, bool):
        tokens = list(run)
        if is_tag:
            tag = " ".join(tokens)
        elif len(tokens) == 1:
            headings.append(tag or "time")
        else:
            parts = "xyz" if len(tokens) == 3 else range(1, len(tokens) + 1)
            headings += [f"{tag} {part}" for part in parts]
    return tuple(headings)


def cells_of(lines: str, layout: Layout) -> pl.DataFrame:
    """A line with too few or too many numbers is put, whole, in the column "beyond"."""
    line, stamped = pl.col("line"), (layout.header or [""])[0] == "clock"
    found = line.str.replace(STAMP, "").str.replace_all(TAG, " ").str.extract_all(NUMBER)
    frame = pl.Series("line", [lines]).str.split("\n").explode().to_frame()
    numbers, count = pl.col("numbers"), layout.width - stamped
    fits = numbers.list.len() == count
    cells = [line.str.extract(STAMP)] * stamped
    cells += [pl.when(fits).then(numbers.list.get(at, null_on_oob=True)) for at in range(count)]
    return frame.with_columns(numbers=found).select(
        *(cell.alias(str(index)) for index, cell in enumerate(cells)),
        beyond=pl.when(~fits).then(line),
    )
