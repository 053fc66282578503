"""Real takes of a wheel on five materials, and other sounds, at one rate and loudness."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from tests.workers.acoustics.classifier.models import by_second

LEARNT_SHARE, RMS = 0.6, 0.03


@dataclass
class Takes:
    rate_hz: int
    # Holds each material's first takes.
    folder: Path
    later: list[tuple[str, np.ndarray]]
    not_tyre: list[np.ndarray]


def prepared(audio, folder, rate_hz):
    takes = Takes(rate_hz, folder, [], [])
    for material in sorted(path for path in (audio / "rig").iterdir() if path.is_dir()):
        paths = sorted(material.glob("*.flac"))
        learnt = round(LEARNT_SHARE * len(paths))
        (folder / material.name).mkdir(parents=True)
        for path in paths[:learnt]:
            copy = folder / material.name / f"{path.stem}.wav"
            soundfile.write(copy, _levelled(path, rate_hz), rate_hz, "FLOAT")
        takes.later += [(material.name, _levelled(path, rate_hz)) for path in paths[learnt:]]
    takes.not_tyre = [_levelled(path, rate_hz) for path in sorted(audio.glob("not-tyre/*/*.ogg"))]
    return takes


def _levelled(path, rate_hz):
    frames, own_hz = soundfile.read(path, dtype="float32", always_2d=True)
    samples = soxr.resample(frames.mean(axis=1), own_hz, rate_hz)
    return samples * (RMS / samples.std())


def later_takes_right(model, takes):
    """Those in which most seconds get their material. Unknown is wrong."""
    heard = ((name, by_second(model, samples, takes.rate_hz)) for name, samples in takes.later)
    return sum(np.mean([each.surface == name for each in said]) > 0.5 for name, said in heard)


def clips_rejected(model, takes):
    """Those in which no second gets a surface."""
    heard = (by_second(model, samples, takes.rate_hz) for samples in takes.not_tyre)
    return sum(all(each.surface == "unknown" for each in said) for said in heard)
