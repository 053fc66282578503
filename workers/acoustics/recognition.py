"""Which files are a drive, and which track goes with which recording."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from workers.contract import InputFile, Inspection
from workers.formats.audio import Recording, open_recording
from workers.formats.audio_kinds import audio_kind
from workers.formats.instants import on_clock
from workers.formats.tracks import Track, looks_like_track, match_clocks, read_track
from workers.refusals import Refusal

# Above a centreline's, since the drive's GPX alone could be one.
SURE = 0.99


def recognise(files: Sequence[InputFile]) -> Inspection | None:
    recordings = [file for file in files if audio_kind(file)]
    if not recordings:
        return None
    others = [file.name for file in files if file not in recordings]
    kind = "Sound recording with its track" if others else "Sound recording"
    return Inspection("drive", kind, SURE, facts=_facts(recordings[0]))


def _facts(file: InputFile) -> dict[str, Any]:
    """A damaged recording is still a drive's, and its analysis gives the cause."""
    try:
        recording = open_recording(file)
    except Refusal:
        return {}
    return {
        "format": recording.format,
        "rate_hz": recording.rate_hz,
        "channels": recording.channels,
        "rig_signature": [recording.format, recording.rate_hz, recording.channels],
        "duration_s": recording.duration_s,
        "start_time": recording.start.isoformat() if recording.start else None,
    }


def pair_with_tracks(files: Sequence[InputFile]) -> list[tuple[InputFile, InputFile | None]]:
    """Each recording among files sent together. One track may serve a whole day's recordings."""
    recordings = [file for file in files if audio_kind(file)]
    tracks: dict[InputFile, Track] = {}
    for file in files if recordings else ():
        with suppress(Refusal):
            if file not in recordings and looks_like_track(file):
                tracks[file] = read_track(file)
    return [(file, _track_for(file, tracks)) for file in recordings]


def _track_for(file: InputFile, tracks: dict[InputFile, Track]) -> InputFile | None:
    """By name, then by time. A lone track is taken even if it misfits, so that this is reported."""
    stem = Path(file.name).stem.casefold()
    fitting = [track for track in tracks if Path(track.name).stem.casefold() == stem]
    if not fitting:
        with suppress(Refusal):
            recording = open_recording(file)
            fitting = [each for each, track in tracks.items() if _coincide(recording, track)]
    fitting = fitting or list(tracks)
    return fitting[0] if len(fitting) == 1 else None


def _coincide(recording: Recording, track: Track) -> bool:
    start_s, clock = on_clock(recording.start)
    match = match_clocks(track, start_s, recording.duration_s, clock)
    needs_zone = match.notice is not None and match.notice.code == "track_needs_zone"
    return match.shift_s is not None or needs_zone
