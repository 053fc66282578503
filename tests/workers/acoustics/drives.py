"""Recordings for the tests, and running the method on them."""

import numpy as np
import soundfile

from workers.acoustics.simulation import SURFACES, Drive, gpx_of, sound_of, steady_speed, wav_of
from workers.acoustics.spec import SPEC
from workers.contract import InputFile

ASPHALT, CONCRETE, POROUS = (SURFACES[n] for n in ("Dense asphalt", "Concrete", "Porous asphalt"))


def saved(folder, name, content):
    (folder / name).write_bytes(content)
    return InputFile.at(folder / name)


def recorded(folder, samples, rate_hz=16_000, subtype="FLOAT", name="sound.wav"):
    soundfile.write(folder / name, samples, rate_hz, subtype)
    return InputFile.at(folder / name)


def files_of(folder, drive, name="drive", **track):
    return [
        saved(folder, f"{name}.wav", wav_of(drive)),
        saved(folder, f"{name}.gpx", gpx_of(drive, **track)),
    ]


def tone(hz, seconds=2.0, rate_hz=16_000, rms=0.1):
    return rms * np.sqrt(2) * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate_hz)) / rate_hz)


def tyre_noise(seconds):
    """At 72 km/h, so that a second is a segment, and with an RMS of 0.05."""
    drive = Drive([(20 * seconds, ASPHALT)], steady_speed(72))
    samples = np.concatenate(list(sound_of(drive)))[:, 0]
    return 0.05 * samples / samples.std()


def analysed(*files, **settings):
    return SPEC.run(files, settings)


def codes(outcome):
    return [warning.code for warning in outcome.warnings]


def column(outcome, name):
    return np.array([row[name] for row in outcome.rows], float)


def flagged(outcome, flag):
    return [index for index, row in enumerate(outcome.rows) if flag in row["flags"].split()]
