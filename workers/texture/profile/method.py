"""The `profile` method: mean profile depth along a laser profile, by ISO 13473-1."""

from collections.abc import Sequence
from functools import partial

from workers.contract import InputFile, Notice, Outcome, Progress, Row, only_file, stage
from workers.formats.profile_head import ProfileHead, read_head, wheel_path_in
from workers.texture.mpd import CHIPSEAL_SPIKE_FACTOR, Segments
from workers.texture.profile.plot import plot_of
from workers.texture.profile.reading import Reading, read_profile
from workers.texture.profile.rows import reporting_rows
from workers.texture.profile.span import Span, choose_span
from workers.texture.profile.spec import ProfileSettings
from workers.texture.profile.trace import Trace, refuse_mostly_gaps, stored_trace, too_short
from workers.texture.profile.validity import AsChipseal, notices_on, refusal_of
from workers.texture.profile.windows import segments_along

# Stationary profilers have beams of up to about 2 m. Anything much longer was driven.
LONGEST_SPOT_MM = 5000.0


def analyse(files: Sequence[InputFile], settings: ProfileSettings, progress: Progress) -> Outcome:
    head = read_head(only_file(files), settings.sheet)
    reading = read_profile(head, settings, stage(progress, 0, 0.6))
    with stored_trace(head.file.name, reading) as trace:
        outcome = _analyse_trace(head, reading, trace, settings, progress)
    progress(1.0)
    return outcome


def _analyse_trace(
    head: ProfileHead, reading: Reading, trace: Trace, settings: ProfileSettings, progress: Progress
) -> Outcome:
    mode = settings.mode or _likely_mode(head, trace)
    span = choose_span(head.file.name, trace, settings, spot=mode == "spot")
    refuse_mostly_gaps(head.file.name, trace, span.length_mm)
    along = partial(segments_along, trace, span, continuous=mode == "continuous")
    segments = along(settings.spike_factor, progress=stage(progress, 0.6, 0.85))
    as_chipseal = partial(along, CHIPSEAL_SPIKE_FACTOR, progress=stage(progress, 0.85, 0.95))
    names = [head.name_of(column) for column in reading.height_columns]
    outcome = _judge(head.file.name, segments, names, span, settings, as_chipseal)
    outcome.values["spacing_mm"] = trace.spacing_mm
    outcome.rows = reporting_rows(segments, span, settings, _labels(head, reading))
    outcome.inferred = reading.inferred | span.plate_trims
    outcome.inferred |= {} if settings.mode else {"mode": mode}
    plot = plot_of(trace, span, segments, names, stage(progress, 0.95, 1))
    outcome.artefacts = {"profile.json": plot.as_json, "profile.png": plot.as_png}
    return outcome


def _judge(
    name: str,
    segments: Segments,
    names: list[str],
    span: Span,
    settings: ProfileSettings,
    as_chipseal: AsChipseal,
) -> Outcome:
    """One dead laser does not cost the result of the others."""
    if not segments.depth_mm.size:
        raise too_short(name, span.length_mm)
    sound = [column for column in range(len(names)) if segments[column].mpd_mm is not None]
    pooled = segments[sound]
    if (mpd_mm := pooled.mpd_mm) is None:
        best = max(range(len(names)), key=lambda column: segments[column].valid_share)
        raise refusal_of(name, segments[best], settings.spike_factor, lambda: as_chipseal()[best])
    warnings = notices_on(pooled, mpd_mm, settings.spike_factor, lambda: as_chipseal()[sound])
    warnings += [_left_out(heading) for column, heading in enumerate(names) if column not in sound]
    return Outcome(
        _values(pooled, mpd_mm, span, settings),
        warnings=warnings + _plate_notices(span),
        notes={"mtd_mm": settings.conversion_note()},
    )


def _values(
    segments: Segments, mpd_mm: float, span: Span, settings: ProfileSettings
) -> dict[str, float]:
    values = {
        "mpd_mm": mpd_mm,
        "mtd_mm": settings.mtd_mm(mpd_mm),
        "uncertainty_mm": segments.standard_error_mm,
        "length_m": round(span.length_mm / 1000, 6),
        "segment_count": segments.depth_mm.size,
        "valid_share": segments.valid_share,
        "dropout_share": float(segments.dropout_share.mean()),
        "spike_share": float(segments.spike_share.mean()),
    }
    return {name: value for name, value in values.items() if value is not None}


def _likely_mode(head: ProfileHead, trace: Trace) -> str:
    return "spot" if head.is_captif or trace.length_mm <= LONGEST_SPOT_MM else "continuous"


def _labels(head: ProfileHead, reading: Reading) -> list[Row]:
    if len(reading.height_columns) == 1:
        return [{}]
    return [
        {"wheel_path": wheel_path_in(head.headings[column]), "column": head.name_of(column)}
        for column in reading.height_columns
    ]


def _left_out(column_name: str) -> Notice:
    return Notice(
        "column_left_out",
        f"Under half the segments of column {column_name} are valid, so it is left out of the "
        "run's mean. Check that laser.",
    )


def _plate_notices(span: Span) -> list[Notice]:
    """Two plates are as it should be, and show among the inferred settings."""
    if not span.lacks_a_plate:
        return []
    message = (
        f"A reference plate was left out at one end only, so the result covers {span.start_mm:.0f}"
        f" to {span.last_mm:.0f} mm. If the other end should have one too, check the profile."
    )
    return [Notice("one_plate", message)]
