"""Profiles made for the tests."""

import numpy as np
import pytest

from workers.contract import InputFile
from workers.refusals import Refusal
from workers.texture.profile.spec import SPEC

AMPLITUDE_MM = 1.2
HEADER = "Distance (mm),Height (mm)"


def wave(length_mm=6000, spacing_mm=1.0):
    """Its MPD is its amplitude. Ending at the mean keeps the high-pass filter quiet there."""
    distance_mm = np.arange(round(length_mm / spacing_mm) + 1) * spacing_mm
    return distance_mm, AMPLITUDE_MM * np.sin(2 * np.pi * distance_mm / 20)


def rough(length_mm=6000, spacing_mm=1.0):
    distance_mm, heights_mm = wave(length_mm, spacing_mm)
    noise_mm = np.random.default_rng(7).normal(0, 0.2, heights_mm.size)
    return distance_mm, (heights_mm + noise_mm).round(3)


def table(folder, header, *columns, fmt="%.12g", delimiter=","):
    path = folder / "run.csv"
    np.savetxt(path, np.column_stack(columns), fmt, delimiter, header=header, comments="")
    return path


def run(path, **settings):
    return SPEC.run([InputFile.at(path)], settings)


def refusal(path, **settings):
    with pytest.raises(Refusal) as raised:
        run(path, **settings)
    return raised.value


def look(path):
    return SPEC.recognise([InputFile.at(path)])
