"""A simulated drive as a recorder and a receiver would save it."""

import io
import struct
from datetime import UTC, timedelta
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from workers.acoustics.simulation.drive import Drive
from workers.acoustics.simulation.sound import sound_of
from workers.geometry.centreline import WGS84, geodesic_distances

PA_PER_UNIT = 50.0
NORTHWARDS = ((21.5, 61.0), (21.5, 63.0))


def write_wav(drive: Drive, stream: BinaryIO) -> None:
    """A 16-bit BWF, whose full scale is `PA_PER_UNIT`."""
    width = 2 * drive.channels
    size = width * round(drive.duration_s * drive.rate_hz)
    layout = struct.pack(
        "<HHIIHH", 1, drive.channels, drive.rate_hz, drive.rate_hz * width, width, 16
    )
    chunks = _chunk(b"fmt ", layout) + _chunk(b"bext", _stamp(drive)) + _head(b"data", size)
    stream.write(_head(b"RIFF", 4 + len(chunks) + size) + b"WAVE" + chunks)
    for block in sound_of(drive):
        counts = np.rint(block * (32768 / PA_PER_UNIT)).clip(-32768, 32767)
        stream.write(counts.astype("<i2").tobytes())


def wav_of(drive: Drive) -> bytes:
    stream = io.BytesIO()
    write_wav(drive, stream)
    return stream.getvalue()


def gpx_of(drive: Drive, line: ArrayLike = NORTHWARDS, wander_m: float = 1.5) -> bytes:
    """A fix each second along `line`: rows of longitude and latitude, in the order driven."""
    lon, lat = np.asarray(line, float).T[:2]
    along_m = geodesic_distances(lon, lat)
    times_s = np.arange(np.ceil(drive.duration_s) + 1)
    driven_m = drive.distance_at(times_s)
    east_m, north_m = wander_m * _wander(np.random.default_rng(drive.seed), len(times_s))
    true = np.interp(driven_m, along_m, lon), np.interp(driven_m, along_m, lat)
    fixes = WGS84.fwd(*true, np.degrees(np.arctan2(east_m, north_m)), np.hypot(east_m, north_m))
    start = drive.start.astimezone(UTC).replace(tzinfo=None)
    points = "".join(
        f'<trkpt lat="{north:.7f}" lon="{east:.7f}">'
        f"<time>{(start + timedelta(seconds=second)).isoformat()}Z</time></trkpt>\n"
        for second, east, north in zip(times_s, *fixes[:2], strict=True)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<gpx version="1.1" creator="RoadQA simulation" '
        f'xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>\n{points}</trkseg></trk></gpx>\n'
    ).encode()


def _wander(random: np.random.Generator, count: int) -> np.ndarray:
    """A receiver's error drifts over several seconds, with a little jitter on top."""
    drift = gaussian_filter1d(random.normal(size=(2, count + 60)), 6)
    return (drift / drift.std())[:, 30:-30] + 0.15 * random.normal(size=(2, count))


def _stamp(drive: Drive) -> bytes:
    start = drive.start
    since_midnight = start - start.replace(hour=0, minute=0, second=0, microsecond=0)
    return struct.pack(
        "<256s32s32x18sQH254x",
        b"Simulated tyre noise",
        b"RoadQA simulation",
        start.strftime("%Y-%m-%d%H:%M:%S").encode(),
        round(since_midnight.total_seconds() * drive.rate_hz),
        1,
    )


def _head(name: bytes, size: int) -> bytes:
    return struct.pack("<4sI", name, size)


def _chunk(name: bytes, body: bytes) -> bytes:
    return _head(name, len(body)) + body
