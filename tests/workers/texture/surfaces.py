"""Surfaces whose texture is known in closed form, and the faults that scanners add to them."""

import math

import numpy as np

# Over one wave: the means of |cos|, cos² and cos⁴.
MEAN_ABS, MEAN_SQUARE, MEAN_FOURTH = 2 / math.pi, 1 / 2, 3 / 8


def mesh(spacing_mm=0.5, row_spacing_mm=None, length_mm=100, width_mm=60):
    """Cell centres, so that whole waves are sampled evenly."""
    row_spacing_mm = row_spacing_mm or spacing_mm
    x = (np.arange(round(length_mm / spacing_mm)) + 0.5) * spacing_mm
    y = (np.arange(round(width_mm / row_spacing_mm)) + 0.5) * row_spacing_mm
    return np.meshgrid(x, y)


def wave(x, amplitude_mm=1.5, wavelength_mm=20):
    return amplitude_mm * np.cos(2 * np.pi * x / wavelength_mm)


def wave_values(amplitude_mm=1.5):
    return {
        "mpd_mm": amplitude_mm,
        "mtd_mm": 0.2 + 0.8 * amplitude_mm,
        "mtd_volume_mm": amplitude_mm - 0.8,
        "sa_mm": amplitude_mm * MEAN_ABS,
        "sq_mm": amplitude_mm * math.sqrt(MEAN_SQUARE),
        "skewness": 0,
        "kurtosis": MEAN_FOURTH / MEAN_SQUARE**2,
    }


def tilt(x, y):
    return 250 + 0.04 * x - 0.03 * y


def with_faults(z, holes=0.0, spikes=0.0, noise_mm=0.0):
    rng = np.random.default_rng(7)
    z = z + rng.normal(0, noise_mm, z.shape)
    z += (rng.random(z.shape) < spikes) * rng.choice([-1, 1], z.shape) * rng.uniform(4, 15, z.shape)
    z[rng.random(z.shape) < holes] = np.nan
    return z


def picked(outcome, expected):
    return {name: outcome.values.get(name) for name in expected}
