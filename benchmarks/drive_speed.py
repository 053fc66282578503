"""A simulated hour on two channels at 51.2 kHz, through `roadqa analyse drive` with a model.

    python -m benchmarks.drive_speed [--minutes 60]

Each channel is a fresh process, timed from its start to its exit. That includes imports, the
classes, and writing the tables, the scalogram and the listening copy.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measuring import ROADQA, ROOT, analysed, timed
from workers.acoustics import simulation
from workers.acoustics.simulation import SURFACES, Drive

RATE_HZ, CHANNELS, MOST_SECONDS, MOST_MEMORY_MB = 51_200, 2, 60, 1000
CLASSES = ("Dense asphalt", "Porous asphalt", "Concrete")


def trained_model(folder: Path) -> Path:
    for number, name in enumerate(CLASSES):
        (folder / "classes" / name).mkdir(parents=True)
        for take in range(4):
            speeds = simulation.Speeds([0, 8, 16], [45, 105, 45] if take % 2 else [105, 45, 105])
            seed = 1 + 4 * number + take
            drive = Drive([(330, SURFACES[name])], speeds, rate_hz=RATE_HZ, seed=seed)
            (folder / "classes" / name / f"{take}.wav").write_bytes(simulation.wav_of(drive))
    command = [*ROADQA, "train", "drive", folder / "classes", "--out", folder / "surfaces.rqmodel"]
    subprocess.run(command, check=True, capture_output=True, cwd=ROOT)
    return folder / "surfaces.rqmodel"


def write_drive(folder: Path, minutes: float) -> Drive:
    speeds = simulation.changing_speeds(np.random.default_rng(0), 60 * minutes, (50, 100))
    length_m = Drive([(1e6, SURFACES[CLASSES[0]])], speeds).distance_at(60 * minutes)
    count = round(float(length_m) / 500)
    stretches = [(float(length_m) / count, SURFACES[CLASSES[n % 3]]) for n in range(count)]
    drive = Drive(stretches, speeds, rate_hz=RATE_HZ, channels=CHANNELS)
    with (folder / "drive.wav").open("wb") as stream:
        simulation.write_wav(drive, stream)
    (folder / "drive.gpx").write_bytes(simulation.gpx_of(drive))
    return drive


def run_channel(folder: Path, drive: Drive, model: Path, channel: int) -> tuple[float, float]:
    """Its seconds, and its peak resident memory in megabytes."""
    arguments = [folder / "drive.wav", folder / "drive.gpx", "--model", model]
    arguments += ["--out", folder / "out", "--set", f"channel={channel}"]
    seconds, result = timed(analysed, "drive", *arguments)
    peak_mb = result["peak_mb"]
    rows = result["rows"]
    middles_m = drive.distance_at([(row["start_s"] + row["end_s"]) / 2 for row in rows])
    truth = [drive.stretches[index][1].name for index in np.searchsorted(drive.ends_m, middles_m)]
    right = np.mean([row["surface"] == name for row, name in zip(rows, truth, strict=True)])
    print(
        f"Channel {channel}: {seconds:.1f} s ({result['seconds']:.1f} s to the values, "
        f"{result['cpu_s']:.1f} s of CPU), peak memory {peak_mb:.0f} MB; "
        f"{len(rows)} segments, {right:.1%} rightly classed; {result['values']['section_count']} "
        f"sections of {len(drive.stretches)}, in {result['values']['group_count']} groups of 3",
        flush=True,
    )
    return seconds, peak_mb


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=60)
    minutes = parser.parse_args().minutes
    with TemporaryDirectory() as name:
        folder = Path(name)
        model, drive = trained_model(folder), write_drive(folder, minutes)
        runs = [run_channel(folder, drive, model, channel + 1) for channel in range(CHANNELS)]
    seconds, peak_mb = sum(run[0] for run in runs), max(run[1] for run in runs)
    print(f"{minutes:g} minutes, both channels in turn: {seconds:.1f} s, in {peak_mb:.0f} MB")
    is_met = seconds < MOST_SECONDS and peak_mb < MOST_MEMORY_MB
    sys.exit(0 if is_met else "A target was missed.")


if __name__ == "__main__":
    main()
