"""Real takes of a wheel on five materials, and other sounds, at one rate and loudness."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from workers.acoustics.spec import SPEC
from workers.contract import InputFile

LEARNT_SHARE, RMS = 0.6, 0.03


@dataclass
class Takes:
    # Holds each material's first takes.
    folder: Path
    later: list[tuple[str, Path]]
    not_tyre: list[Path]


def prepared(audio, folder, rate_hz):
    takes = Takes(folder / "first", [], [])
    for material in sorted(path for path in (audio / "rig").iterdir() if path.is_dir()):
        paths, name = sorted(material.glob("*.flac")), material.name
        learnt = round(LEARNT_SHARE * len(paths))
        for path in paths[:learnt]:
            _levelled(path, takes.folder / name, rate_hz)
        takes.later += [(name, _levelled(path, folder, rate_hz)) for path in paths[learnt:]]
    takes.not_tyre = [_levelled(path, folder, rate_hz) for path in audio.glob("not-tyre/*/*.ogg")]
    return takes


def _levelled(path, folder, rate_hz):
    frames, own_hz = soundfile.read(path, dtype="float32", always_2d=True)
    samples = soxr.resample(frames.mean(axis=1), own_hz, rate_hz)
    folder.mkdir(parents=True, exist_ok=True)
    copy = folder / f"{path.stem}.wav"
    soundfile.write(copy, samples * (RMS / samples.std()), rate_hz, "FLOAT")
    return copy


def surfaces(model, path):
    return np.array([row["surface"] for row in SPEC.run([InputFile.at(path)], model=model).rows])


def later_takes_right(model, takes):
    """Those in which most segments get their material. Unknown is wrong."""
    return sum(np.mean(surfaces(model, path) == name) > 0.5 for name, path in takes.later)


def clips_rejected(model, takes):
    """Those in which no segment gets a surface."""
    return sum(all(surfaces(model, path) == "unknown") for path in takes.not_tyre)
