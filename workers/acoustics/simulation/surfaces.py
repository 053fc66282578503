"""Made-up surfaces and tyres, with the broad traits of real ones. None was fitted to a road."""

from dataclasses import dataclass

import numpy as np

REFERENCE_M_S = 80 / 3.6


@dataclass(frozen=True)
class Surface:
    """A third-octave spectrum at 80 km/h: a peak, its two flanks, a low hump and a hiss."""

    name: str
    peak_db: float
    peak_hz: float
    rise_db_per_octave: float = 8.0
    fall_db_per_octave: float = 9.0
    hump_db: float = 0.0
    hiss_db: float = 0.0
    db_per_decade_of_speed: float = 32.0
    # The spectrum moves up with speed to this power.
    shift: float = 0.4

    def levels_db(self, frequencies_hz: np.ndarray, speeds_m_s: np.ndarray) -> np.ndarray:
        """A row for each speed."""
        ratio = np.maximum(speeds_m_s, 0.1)[:, None] / REFERENCE_M_S
        octaves = np.log2(frequencies_hz / self.peak_hz) - self.shift * np.log2(ratio)
        rounded = np.hypot(octaves, 0.3) - 0.3
        flanks = np.where(octaves < 0, self.rise_db_per_octave, self.fall_db_per_octave) * rounded
        hump = self.hump_db * np.exp(-((octaves + 1.6) ** 2))
        hiss = self.hiss_db * np.exp(-((octaves - 2) ** 2))
        return self.peak_db + self.db_per_decade_of_speed * np.log10(ratio) - flanks + hump + hiss


@dataclass(frozen=True)
class Tyre:
    """Its tread blocks hum at speed over pitch, and its grooves ring at a fixed frequency."""

    name: str
    pitch_m: float = 0.03
    tread_db: float = 76.0
    groove_hz: float = 1300.0
    groove_db: float = 2.0

    def colour_db(self, frequencies_hz: np.ndarray) -> np.ndarray:
        return self.groove_db * np.exp(-((np.log2(frequencies_hz / self.groove_hz) / 0.3) ** 2))


SURFACES = {
    surface.name: surface
    for surface in (
        Surface("Dense asphalt", 90.0, 1000),
        Surface("Stone mastic asphalt", 91.5, 900, 8, 11, hump_db=2, db_per_decade_of_speed=30),
        Surface("Porous asphalt", 86.5, 760, 6, 11, hiss_db=-2, db_per_decade_of_speed=28),
        Surface("Concrete", 93.0, 1200, 9, 8, hiss_db=2, db_per_decade_of_speed=35, shift=0.3),
        Surface("Surface dressing", 94.0, 800, 5, 10, hump_db=4, shift=0.5),
        Surface("Wet asphalt", 90.5, 1100, 8, 4, hiss_db=5, db_per_decade_of_speed=26),
        Surface("Snow", 85.0, 480, 2, 8, hump_db=4, db_per_decade_of_speed=25),
    )
}
TYRES = {tyre.name: tyre for tyre in (Tyre("Summer"), Tyre("Winter", 0.038, 79, 3200, groove_db=5))}


def random_stretches(
    random: np.random.Generator,
    length_m: float,
    lengths_m: tuple[float, float] = (100, 700),
    least_difference_db: float = 1.5,
) -> list[tuple[float, Surface]]:
    """Neighbours differ by at least that much, as an RMS from 315 Hz to 5 kHz at any speed."""
    stretches = [(random.uniform(*lengths_m), _random_surface(random))]
    while sum(length for length, _ in stretches) < length_m:
        surface = _random_surface(random)
        if _least_difference_db(surface, stretches[-1][1]) >= least_difference_db:
            stretches.append((random.uniform(*lengths_m), surface))
    return stretches


def _random_surface(random: np.random.Generator) -> Surface:
    lows, highs = (87, 750, 6, 8, -1, -2, 26, 0.15), (93, 1200, 9, 11, 3, 3, 38, 0.8)
    return Surface("Random", *random.uniform(lows, highs))


def _least_difference_db(one: Surface, other: Surface) -> float:
    at = np.geomspace(315, 5000, 13), np.array([8.0, 14.0, 22.0, 31.0])
    return float(np.sqrt(np.mean((one.levels_db(*at) - other.levels_db(*at)) ** 2, axis=1)).min())
