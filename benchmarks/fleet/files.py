"""Small files of each kind, each with its own right answer."""

import io
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl
import soundfile

from workers.layers.simulation.logger import csv_text
from workers.layers.simulation.road import Edge, Road
from workers.layers.simulation.robot import Robot
from workers.layers.simulation.run import simulate

Rng = np.random.Generator
# Long enough to pass the standard's low-pass filter whole, and short enough to leave no slope.
WAVELENGTH_MM = 20


@dataclass(frozen=True)
class Case:
    """Its measurements of `quantity` must be `values`, no more and no fewer."""

    method: str
    suffix: str
    content: bytes
    quantity: str
    values: list[float]
    tolerance: float
    tests: int = 1
    # Otherwise the value is its analysis's, and the method stores no measurements.
    is_measured: bool = True
    settings: dict[str, Any] = field(default_factory=dict)


def _wave_mm(x_mm: np.ndarray, amplitude_mm: float) -> np.ndarray:
    """Its peaks stand one amplitude above its mean, which is its MPD."""
    return amplitude_mm * np.cos(2 * np.pi * x_mm / WAVELENGTH_MM)


def _csv(columns: dict[str, Any]) -> bytes:
    return pl.DataFrame(columns).write_csv(float_precision=6).encode()


def profile(rng: Rng) -> Case:
    amplitude_mm, x_mm = rng.uniform(0.5, 2.5), np.arange(0, 4000.5, 0.5)
    content = _csv({"Distance (mm)": x_mm, "Height (mm)": _wave_mm(x_mm, amplitude_mm)})
    settings = {"reporting_length_m": 1}
    return Case("profile", "csv", content, "mpd_mm", [amplitude_mm] * 4, 0.01, settings=settings)


def scan(rng: Rng) -> Case:
    amplitude_mm = rng.uniform(1.0, 2.5)
    y_mm, x_mm = 0.5 * np.indices((21, 201)).reshape(2, -1)
    content = _csv({"x (mm)": x_mm, "y (mm)": y_mm, "z (mm)": _wave_mm(x_mm, amplitude_mm)})
    return Case("scan", "xyz", content, "mpd_mm", [amplitude_mm], 0.01)


def readings(rng: Rng) -> Case:
    diameters_mm, volume_ml = rng.uniform(150, 300, 3).round(2), 25
    sides = {f"D{number} (mm)": diameters_mm for number in range(1, 5)}
    content = _csv({"Sand volume (mL)": [volume_ml] * 3, **sides})
    depths_mm = [4000 * volume_ml / (math.pi * each**2) for each in diameters_mm]
    return Case("readings", "csv", content, "mtd_mm", depths_mm, 1e-6, tests=3)


def survey(rng: Rng) -> Case:
    count, robot = rng.integers(1, 4), Robot(wheelbase_m=0.5, tof_ahead_m=None, rate_hz=50)
    edges = [Edge(5 + 5 * number, rng.uniform(50, 80), 0.25) for number in range(count)]
    run = simulate(Road(5 + 5 * count, edges), robot, seed=int(rng.integers(2**31)))
    settings = {"wheelbase_m": robot.wheelbase_m, "pitch_axis": "y"}
    content = csv_text(run, speed=True).encode()
    answer = {"quantity": "event_count", "values": [count], "tolerance": 0, "is_measured": False}
    return Case("survey", "csv", content, settings=settings, **answer)


def drive(rng: Rng) -> Case:
    """Noise around 1 kHz, where A-weighting changes nothing, at 20 m a second: a segment each."""
    level_db, rate_hz, seconds, pa_per_unit = rng.uniform(80, 100), 16_000, 4, 20
    frequencies_hz = np.fft.rfftfreq(rate_hz, 1 / rate_hz)
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random(len(frequencies_hz)))
    second = np.fft.irfft(phases * (abs(frequencies_hz - 1000) < 100))
    second *= 2e-5 * 10 ** (level_db / 20) / pa_per_unit / second.std()
    soundfile.write(sound := io.BytesIO(), np.tile(second, seconds), rate_hz, format="WAV")
    settings = {"pa_per_unit": pa_per_unit, "speed_kmh": 72, "reference_speed_kmh": 72}
    values = [level_db] * seconds
    return Case("drive", "wav", sound.getvalue(), "cpx_db", values, 0.001, settings=settings)


def photo(rng: Rng) -> Case:
    """Bytes after the picture's end make it another file."""
    content, mtd_mm = _undisturbed_photo()
    return Case("photo", "jpg", content + rng.bytes(8), "mtd_mm", [mtd_mm], 0.01)


@cache
def _undisturbed_photo() -> tuple[bytes, float]:
    """A network's answer has no closed form, so the trial runs it once itself."""
    from roadqa.workspace.samples.methods.photo import download
    from workers.contract import InputFile
    from workers.learning.training import load_model
    from workers.methods import spec_named

    with TemporaryDirectory() as folder:
        (path := Path(folder, "photo.jpg")).write_bytes(download())
        spec = spec_named("photo")
        outcome = spec.run([InputFile.at(path)], model=load_model(spec.learner))
        return path.read_bytes(), outcome.values["mtd_mm"]


MAKERS: dict[str, Callable[[Rng], Case]] = {
    make.__name__: make for make in (profile, scan, readings, survey, drive, photo)
}
