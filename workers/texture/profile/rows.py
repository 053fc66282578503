"""One result for each reporting length."""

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
    step = round(settings.reporting_length_m * 1000 / SEGMENT_MM)
    if segments.depth_mm.size > MOST_ROWS * step:
        raise CannotAnalyse(
            "too_many_rows",
            f"That reporting length gives over {MOST_ROWS:,} results. Choose a longer one.",
            {"reporting_length_m": 100},
        )
    return [
        _row(segments[column, first : first + step], first, span, settings) | label
        for column, label in enumerate(labels)
        for first in range(0, segments.depth_mm.shape[1], step)
    ]


def _row(segments: Segments, first: int, span: Span, settings: ProfileSettings) -> Row:
    from_mm = span.start_mm + first * SEGMENT_MM
    to_mm = min(from_mm + segments.depth_mm.size * SEGMENT_MM, span.last_mm)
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
