"""What a drive's page plots and plays."""

import io

import av
import numpy as np
from PIL import Image

from workers.acoustics.alignment import SEARCH_S, Alignment
from workers.acoustics.calibration import Calibration
from workers.acoustics.frames import Frames
from workers.acoustics.spans import Spans
from workers.acoustics.spectra import scalogram_frequencies_hz
from workers.formats.audio import Recording
from workers.formats.json_output import json_of, plain

# A browser draws no wider picture, nor a longer line with ease.
MOST_COLUMNS = 16_000
TRACE_STEP_S, SCALOGRAM_RANGE_DB = 0.25, 45
LISTENING_HZ, LISTENING_BITS_PER_S, LISTENING_RMS = 22_050, 40_000, 0.12


def trace_json(
    frames: Frames, calibration: Calibration, alignment: Alignment, offset_s: float, rate_hz: int
) -> bytes:
    """Level and speed against the recording's time, and the scalogram's axes.

    The speed runs past both ends, so that a page can slide it to try another offset.
    """
    duration_s = float(frames.edges_s[-1])
    edges_s = np.linspace(0, duration_s, min(MOST_COLUMNS, int(duration_s / TRACE_STEP_S) + 1) + 1)
    step_s, power = float(edges_s[1]), Spans(frames.edges_s, edges_s).mean(frames.a_power)
    levels = np.where(power > 1e-14, calibration.level(power), np.nan)
    top_db, fit = float(calibration.level(10 ** (_top_db(frames) / 10))), alignment.fit
    trace = {
        "duration_s": duration_s,
        "step_s": step_s,
        "level": {"name": f"laeq_{calibration.suffix}", "first_s": step_s / 2},
        "levels": plain(levels, 1),
        "speed": _speed(alignment, duration_s, step_s),
        "offset_s": offset_s,
        "suggested_offset_s": offset_s + fit.shift_s if fit else None,
        "correlation": fit.correlation if fit else None,
        "scalogram": {
            "range_hz": scalogram_frequencies_hz(rate_hz)[[0, -1]].tolist(),
            "range_db": [top_db - SCALOGRAM_RANGE_DB, top_db],
        },
    }
    return json_of(trace)


def _speed(alignment: Alignment, duration_s: float, step_s: float) -> dict[str, object] | None:
    if alignment.track is None:
        return None
    times_s = np.arange(-SEARCH_S, duration_s + SEARCH_S, step_s)
    speeds_kmh = 3.6 * alignment.track.at(alignment.start_s + times_s).speed_m_s
    return {"first_s": -SEARCH_S, "kmh": plain(speeds_kmh, 1)}


def scalogram_png(frames: Frames) -> bytes:
    """Time runs evenly from left to right, and frequency up on a log scale."""
    # Imported here, since nothing else of a drive needs it.
    from matplotlib import colormaps

    edges_s = np.linspace(0, frames.edges_s[-1], min(MOST_COLUMNS, len(frames)) + 1)
    levels_db = Spans(frames.edges_s, edges_s).mean(frames.scalogram_db.astype(np.float32))
    shades = 255 * np.clip(1 + (levels_db.T[::-1] - _top_db(frames)) / SCALOGRAM_RANGE_DB, 0, 1)
    picture = Image.fromarray(shades.astype(np.uint8))
    picture.putpalette(colormaps["magma"](np.arange(256), bytes=True)[:, :3].tobytes())
    stream = io.BytesIO()
    picture.save(stream, "PNG")
    return stream.getvalue()


def _top_db(frames: Frames) -> np.ndarray:
    return np.percentile(frames.scalogram_db.max(axis=1).astype(float), 99.5)


def listening_mp3(recording: Recording, channel: int, frames: Frames) -> bytes:
    """Every browser plays MP3, and at a constant bit rate seeks it exactly. 18 MB an hour."""
    loud = np.percentile(frames.band_power.sum(axis=1) + frames.rumble_power, 99.5)
    gain, stream = np.float32(LISTENING_RMS / np.sqrt(max(loud, 1e-12))), io.BytesIO()
    with av.open(stream, "w", format="mp3") as container:
        track = container.add_stream("libmp3lame", LISTENING_HZ, {"compression_level": "9"})
        assert isinstance(track, av.AudioStream)
        track.layout, track.bit_rate = "mono", LISTENING_BITS_PER_S
        for block in recording.mono(channel, LISTENING_HZ):
            samples = np.clip((block - block.mean()) * gain, -1, 1)
            frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
            frame.sample_rate = LISTENING_HZ
            container.mux(track.encode(frame))
        container.mux(track.encode(None))
    return stream.getvalue()
