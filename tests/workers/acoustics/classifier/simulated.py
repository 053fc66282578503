"""Simulated drives with their true labels."""

import numpy as np

from workers.acoustics.classifier.labels import Labels, Stretch, drive_example
from workers.acoustics.simulation import SURFACES, Drive, sound_of, write_wav
from workers.learning.dataset import Dataset, Manifest

NAMES = ["Dense asphalt", "Porous asphalt", "Wet asphalt"]


def drive_over(names, speeds, length_m, **more):
    return Drive([(length_m, SURFACES[name]) for name in names], speeds, **more)


def heard(drive):
    return np.concatenate(list(sound_of(drive)))[:, 0]


def stretches_of(drive):
    edges_s = drive.time_at([0, *drive.ends_m])
    return [
        Stretch(start_s=edges_s[number], end_s=edges_s[number + 1], surface=surface.name)
        for number, (_, surface) in enumerate(drive.stretches)
    ]


def seconds_of(drive):
    """Each whole second that lies on one surface: its name and its span."""
    return [
        (stretch.surface, (start_s, start_s + 1))
        for stretch in stretches_of(drive)
        for start_s in np.arange(stretch.start_s, stretch.end_s - 1)
    ]


def save_drives(folder, drives, **labelled):
    examples = []
    for number, drive in enumerate(drives):
        name = f"{number}.wav"
        with (folder / name).open("wb") as stream:
            write_wav(drive, stream)
        speeds = [(at_s, 3.6 * drive.speed_at(at_s)) for at_s in range(int(drive.duration_s) + 2)]
        labels = Labels(
            stretches=stretches_of(drive), speeds=speeds, tyre=drive.tyre.name, **labelled
        )
        examples.append(drive_example(name, name, name, [f"drive {drive.seed}"], labels))
    manifest = Manifest(method="drive", name="Drives", simulated=True, examples=examples)
    Dataset(folder, manifest).save_manifest()
    return folder
