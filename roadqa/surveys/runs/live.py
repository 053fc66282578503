"""A robot's stream so far. Each turn reads a window of its rows, just as a file is read."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from roadqa.results.streams.readers import Progressed
from roadqa.results.streams.whereabouts import followed, place_of
from roadqa.uploads.streams.contents import csv_lines
from roadqa.uploads.streams.models import Stream
from workers.formats.logger_tables import PlainLog
from workers.layers.live import CONTEXT_S, Bearings, in_own_frame, look_at
from workers.refusals import Refusal

MOST_NEW_S, MOST_WINDOW_BATCHES, MOST_WINDOW_ROWS = 240, 3000, 60_000
MOST_STEPS_SHOWN = 40


def read_on(stream: Stream, settings: dict[str, Any]) -> Progressed:
    first, bearings = stream.cursor.get("first", 0), Bearings(**stream.cursor.get("bearings", {}))
    counts, has_more = _window(stream, first, stream.cursor.get("read_to", -1), bearings.rate_hz)
    if not counts:
        return Progressed(stream.cursor, stream.live)
    given = in_own_frame(settings) if stream.opening.files else settings
    with TemporaryDirectory(prefix="roadqa-stream-") as folder:
        try:
            sight = look_at(_log(stream, counts, Path(folder)), given, bearings)
        except Refusal as refusal:
            live = stream.live | {
                "note": "" if refusal.code == "log_too_short" else refusal.message
            }
        else:
            live = sight.shown | followed(stream.project, stream.live, sight.points)
            live["steps"] = _placed(stream, bearings.steps[-MOST_STEPS_SHOWN:])
    first = _slide(counts, bearings)
    cursor = {"first": first, "read_to": max(counts), "bearings": vars(bearings)}
    return Progressed(cursor, live, has_more)


def _window(
    stream: Stream, first: int, read_to: int, rate_hz: float
) -> tuple[dict[int, int], bool]:
    """Rows by batch. A gap is not waited for, and a late batch joins in while it is recent."""
    ahead = stream.batches.filter(number__gte=first, count__gt=0).values_list("number", "count")
    counts: dict[int, int] = {}
    room = min(MOST_NEW_S * rate_hz, MOST_WINDOW_ROWS)
    for number, count in ahead[:MOST_WINDOW_BATCHES]:
        if room <= 0:
            return counts, True
        counts[number] = count
        room -= count * (number > read_to)
    return counts, len(counts) == MOST_WINDOW_BATCHES


def _log(stream: Stream, counts: dict[int, int], folder: Path) -> PlainLog:
    batches = stream.batches.filter(number__range=(min(counts), max(counts)))
    lines = b"".join(batches.values_list("content", flat=True))
    (path := folder / "log.csv").write_bytes(csv_lines([stream.opening.columns or []]) + lines)
    return PlainLog(path, "the stream")


def _slide(counts: dict[int, int], bearings: Bearings) -> int:
    """Where the next window starts."""
    spare = sum(counts.values()) - min(CONTEXT_S * bearings.rate_hz, MOST_WINDOW_ROWS)
    for index, (number, count) in enumerate(counts.items()):
        if count > spare and len(counts) - index <= MOST_WINDOW_BATCHES // 2:
            return number
        spare -= count
        bearings.skip(count)
    return max(counts)


def _placed(stream: Stream, steps: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A step keeps its place from when it was first seen."""
    known = {step["id"]: step["place"] for step in stream.live.get("steps", []) if step["place"]}
    return [
        step | {"place": known.get(step["id"]) or _recent_place(stream, step)} for step in steps
    ]


def _recent_place(stream: Stream, step: dict[str, Any]) -> str:
    is_new = step["time_s"] > stream.live.get("duration_s", 0) - CONTEXT_S
    return place_of(stream.project, step["point"]) if step["point"] and is_new else ""
