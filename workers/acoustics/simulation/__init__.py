"""Simulated drives, for tests, benchmarks and the sample project."""

from workers.acoustics.simulation.drive import Drive, Speeds, changing_speeds, steady_speed
from workers.acoustics.simulation.files import PA_PER_UNIT, gpx_of, wav_of, write_wav
from workers.acoustics.simulation.sound import sound_of
from workers.acoustics.simulation.surfaces import SURFACES, TYRES, Surface, Tyre, random_stretches

__all__ = [
    "PA_PER_UNIT",
    "SURFACES",
    "TYRES",
    "Drive",
    "Speeds",
    "Surface",
    "Tyre",
    "changing_speeds",
    "gpx_of",
    "random_stretches",
    "sound_of",
    "steady_speed",
    "wav_of",
    "write_wav",
]
