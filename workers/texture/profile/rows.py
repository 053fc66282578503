"""One result for each reporting length."""

from itertools import pairwise

import numpy as np

from workers.contract import Row
from workers.refusals import CannotAnalyse
from workers.texture.mpd import SEGMENT_MM, Segments
from workers.texture.profile.span import Span
from workers.texture.profile.spec import ProfileSettings
from workers.texture.profile.validity import main_fault

MOST_ROWS = 250_000


def reporting_rows(
    segments: Segments, span: Span, settings: ProfileSettings, labels: list[Row]
) -> list[Row]:
    """`labels` holds what tells each height column's rows from the others'."""
    length_mm = settings.reporting_length_m * 1000
    step = round(length_mm / SEGMENT_MM, 9)
    if segments.depth_mm.size > MOST_ROWS * step:
        raise CannotAnalyse(
            "too_many_rows",
            f"That reporting length gives over {MOST_ROWS:,} results. Choose a longer one.",
            {"reporting_length_m": 100},
        )
    count = segments.depth_mm.shape[1]
    end_mm = min(span.start_mm + count * SEGMENT_MM, span.last_mm)
    return [
        _row(segments[column, first:last], span.start_mm + number * length_mm, end_mm, settings)
        | label
        for column, label in enumerate(labels)
        for number, (first, last) in enumerate(pairwise(_edges(count, step)))
    ]


def _edges(count: int, step: float) -> list[int]:
    """A length in feet is no whole number of segments. Each goes where its middle lies."""
    firsts = np.floor(np.arange(count / step + 1) * step + 0.5).astype(int)
    return [*firsts[firsts < count].tolist(), count]


def _row(segments: Segments, from_mm: float, end_mm: float, settings: ProfileSettings) -> Row:
    to_mm = min(from_mm + settings.reporting_length_m * 1000, end_mm)
    mpd_mm = segments.mpd_mm
    row: Row = {
        "from_m": round(from_mm / 1000, 6),
        "to_m": round(to_mm / 1000, 6),
        "mpd_mm": mpd_mm,
        "mtd_mm": None if mpd_mm is None else settings.mtd_mm(mpd_mm),
        "uncertainty_mm": segments.standard_error_mm,
        "valid_share": segments.valid_share,
    }
    return row | {"reason": f"Too many {main_fault(segments)}"} if mpd_mm is None else row
