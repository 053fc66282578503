"""A drive's segments, bands and sections as rows of plain JSON, and as CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from workers.acoustics.bands import NOMINAL_HZ
from workers.acoustics.course import Course
from workers.acoustics.sections.drive import Sections
from workers.acoustics.segments import Segments
from workers.acoustics.spans import Spans
from workers.contract import Row
from workers.formats.csv_output import inert
from workers.formats.json_output import plain


def level_names(suffix: str) -> tuple[str, str, str]:
    """Of the A-weighted, the unweighted and the corrected level."""
    return f"laeq_{suffix}", "lzeq_db" if suffix == "db" else "level_dbfs", f"cpx_{suffix}"


def segment_rows(segments: Segments, course: Course, sections: Sections, suffix: str) -> list[Row]:
    section = sections.index_at((segments.edges_s[:-1] + segments.edges_s[1:]) / 2)
    levels = segments.weighted, segments.unweighted, segments.corrected
    raised = np.column_stack(list(segments.flags.values()))
    names = np.array(list(segments.flags))
    columns = {
        **_extents(segments.edges_s, course),
        "speed_kmh": segments.speeds_kmh,
        **dict(zip(level_names(suffix), levels, strict=True)),
        "flags": [" ".join(names[row]) for row in raised],
        "section": section + 1,
        "group": np.array(sections.groups)[section],
    }
    return _rows(columns)


def band_rows(segments: Segments, suffix: str) -> list[Row]:
    columns = {"start_s": segments.edges_s[:-1], "end_s": segments.edges_s[1:]}
    for prefix, levels in (("band", segments.bands), ("cpx", segments.corrected_bands)):
        for hz, column in zip(NOMINAL_HZ, levels.T, strict=False):
            columns[f"{prefix}_{hz}_{suffix}"] = column.round(2)
    return _rows(columns)


def section_rows(sections: Sections, segments: Segments, course: Course, suffix: str) -> list[Row]:
    spans, has_level = Spans(segments.edges_s, sections.edges_s), np.isfinite(segments.corrected)
    shares = spans.mean(has_level)
    columns = {
        "section": np.arange(len(sections.groups)) + 1,
        "group": sections.groups,
        **_extents(sections.edges_s, course),
        "change_db": np.array([np.nan, *(change.size_db for change in sections.changes)]),
        f"cpx_{suffix}": spans.mean(np.nan_to_num(segments.corrected))
        / np.where(shares > 0, shares, np.nan),
    }
    return _rows(columns)


def csv_of(rows: Sequence[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(rows[0])
    writer.writerows(map(inert, row.values()) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _extents(edges_s: np.ndarray, course: Course) -> dict[str, np.ndarray]:
    places = {"s": edges_s, **course.places(edges_s)}
    ends = {"start": slice(None, -1), "end": slice(1, None)}
    return {f"{end}_{name}": at[part] for name, at in places.items() for end, part in ends.items()}


def _rows(columns: Mapping[str, Any]) -> list[Row]:
    lists = [plain(each) if isinstance(each, np.ndarray) else each for each in columns.values()]
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*lists, strict=True)]
