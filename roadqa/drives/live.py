"""A drive's stream so far. Only results are shown: its sound never leaves the batches."""

from pathlib import Path
from typing import Any

import numpy as np
from django.db.models import QuerySet

from roadqa.drives.surfaces import classes_by_name
from roadqa.results.streams.readers import Progressed
from roadqa.results.streams.whereabouts import followed
from roadqa.training.using import model_to_use
from roadqa.uploads.streams.assembling import samples_in
from roadqa.uploads.streams.models import Batch, Stream
from roadqa.uploads.streams.protocol import StreamAudio
from workers.acoustics.classifier.vocabulary import REASONS
from workers.acoustics.live import CONTEXT_S, LONGEST_SEGMENT_S, Heard, hear
from workers.acoustics.spec import FLAGS, SPEC, DriveSettings
from workers.contract import Basis, InputFile, Row
from workers.formats.audio import Recording
from workers.formats.tracks import Track
from workers.refusals import Refusal

LONGEST_WINDOW_S, MOST_WINDOW_BATCHES = 15.0, 2000
FIXES_KEPT_S, MOST_FIXES_KEPT = 10.0, 400
MOST_SEGMENTS_SHOWN = 40


def read_on(stream: Stream, given: dict[str, Any]) -> Progressed:
    audio, cursor = stream.opening.audio, dict(stream.cursor)
    assert audio is not None
    done_s = cursor.get("done_s", 0.0)
    start_s = max(done_s - CONTEXT_S, 0)
    ahead = stream.batches.filter(number__gte=cursor.get("first", 0))
    window, fixes, has_more = _window(ahead, audio, start_s, cursor)
    end_s, live = start_s + window.duration_s, dict(stream.live)
    try:
        settings = SPEC.parse_settings(given)
        assert isinstance(settings, DriveSettings)
        model = model_to_use(stream.project.organisation, SPEC, given).model
        track = _track(fixes, start_s)
        if window.frames and (heard := hear(window, track, done_s - start_s, settings, model)):
            live = _shown(stream, heard, start_s) | {"duration_s": round(end_s, 2)}
            done_s = start_s + heard.segments[-1]["end_s"] if heard.segments else done_s
    except Refusal as refusal:
        live["note"], done_s = refusal.message, max(done_s, end_s)
    # Whatever held a segment back, the next window starts further on.
    cursor["done_s"] = max(done_s, end_s - LONGEST_SEGMENT_S - CONTEXT_S)
    newer = [fix for fix in fixes if fix[0] > cursor.get("followed_s", -np.inf)]
    live |= followed(stream.project, stream.live, [[fix[2], fix[1]] for fix in newer])
    cursor |= {"followed_s": newer[-1][0]} if newer else {}
    cursor["fixes"] = [fix for fix in fixes if fix[0] > start_s - FIXES_KEPT_S][-MOST_FIXES_KEPT:]
    return Progressed(cursor, live, has_more)


def _window(
    ahead: QuerySet[Batch], audio: StreamAudio, start_s: float, cursor: dict[str, Any]
) -> tuple[Recording, list[list[Any]], bool]:
    """It moves `cursor` past the batches that lie before it. What has not come is silence."""
    first, room = round(start_s * audio.rate_hz), round(LONGEST_WINDOW_S * audio.rate_hz)
    fixes = {fix[0]: fix for fix in cursor.get("fixes", [])}
    numbers, reach = [], 0
    listed: list[Any] = list(
        ahead.values_list("number", "frame", "count", "fixes")[:MOST_WINDOW_BATCHES]
    )
    for number, frame, count, its_fixes in listed:
        fixes |= {fix[0]: fix for fix in its_fixes if fix[1] or fix[2]}
        if count and frame + count > first:
            numbers.append(number)
            reach = frame + count - first
        elif not numbers:
            cursor["first"] = number + 1
        if reach > room:
            break
    samples = np.zeros((min(reach, room), audio.channels), np.float32)
    for frame, content in ahead.filter(number__in=numbers).values_list("frame", "content"):
        _lay(samples, samples_in(content, audio), (frame or 0) - first)
    full_scale = None if audio.sample_type == "f32" else 1.0
    window = Recording(
        InputFile(Path(), "the stream"),
        "stream",
        audio.rate_hz,
        audio.channels,
        len(samples),
        lambda frame: [samples[frame:]],
        full_scale=full_scale,
    )
    is_cut_short = len(listed) == MOST_WINDOW_BATCHES and not numbers
    return window, [fixes[time_s] for time_s in sorted(fixes)], reach > room or is_cut_short


def _lay(window: np.ndarray, samples: np.ndarray, at: int) -> None:
    full_scale = 1 if samples.dtype.kind == "f" else -np.iinfo(samples.dtype).min
    inside = samples[max(-at, 0) : max(len(window) - at, 0)]
    window[max(at, 0) : max(at, 0) + len(inside)] = inside / np.float32(full_scale)


def _track(fixes: list[list[Any]], start_s: float) -> Track | None:
    rows = [[time_s - start_s, lon, lat, *rest] for time_s, lat, lon, *rest in fixes]
    return Track.of_fixes(np.array(rows, float), name="The track") if rows else None


def _shown(stream: Stream, heard: Heard, start_s: float) -> dict[str, Any]:
    is_classified = any("surface" in row for row in heard.segments)
    classes = classes_by_name(stream.project.organisation) if is_classified else {}
    new = [_segment(row, start_s, classes) for row in heard.segments]
    return {
        "level": heard.level,
        "unit": "dB(A)" if heard.is_calibrated else "dBFS(A)",
        "segment_count": stream.live.get("segment_count", 0) + len(new),
        "segments": (stream.live.get("segments", []) + new)[-MOST_SEGMENTS_SHOWN:],
    }


def _segment(row: Row, start_s: float, classes: dict[str, Any]) -> Row:
    segment = {name: round(start_s + row[name], 2) for name in ("start_s", "end_s")}
    segment |= {name: row[name] for name in ("speed_kmh", "level", "corrected", "flags")}
    notes = [FLAGS[flag] for flag in row["flags"]] or [
        REASONS.get(row.get("unknown_reason", ""), "")
    ]
    if "surface" in row and not row["flags"]:
        known = classes.get(row["surface"].strip().casefold())
        segment |= {"surface": known.name if known else row["surface"], "basis": Basis.INDICATIVE}
        segment |= {"colour": known.colour, "friction": known.friction} if known else {}
    return segment | {"note": notes[0]}
