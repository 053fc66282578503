"""The surface classifier: speed beside the paper's pipeline and fCWT, training, and abstention.

    python -m benchmarks.drive_classifier [transform] [paper] [training] [abstention] [sweep]

With no names, all but `sweep` run. `transform` needs fCWT, from the `benchmarks` extra.
`abstention` and `sweep` need the real recordings at ROADQA_TEST_DATA; the rest is simulated.
"""

import ctypes
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.measuring import timed
from tests.outside_data import ROOT
from tests.workers.acoustics.classifier import real_takes
from tests.workers.acoustics.classifier.models import listened, trained
from tests.workers.acoustics.classifier.simulated import drive_over, heard, save_drives, seconds_of
from workers.acoustics.classifier.features import COLUMNS_PER_S, FREQUENCIES_HZ, HOP_S
from workers.acoustics.classifier.morlet import scalogram
from workers.acoustics.simulation import SURFACES, changing_speeds

RATE_HZ = 51_200
NAMES = list(SURFACES)[:4]
PAPER_TIMES, FCWT_TIMES, TRAINING_S = 100, 3, 180
SUBSAMPLE_S = 24


def varied_drive(seed: int, length_m: float, laps: int = 1, channels: int = 1) -> Any:
    speeds = changing_speeds(np.random.default_rng(seed), 1500, (45, 90))
    return drive_over(NAMES * laps, speeds, length_m, seed=seed, rate_hz=RATE_HZ, channels=channels)


def transform(folder: Path) -> bool:
    """fCWT gets its best: a power of two's length, buffers ready, and its better thread count."""
    fcwt = imported_fcwt()
    lengths = [2**power for power in (15, 17, 19)]
    theirs_s = min(fcwt_s(fcwt, count, threads) for count in lengths for threads in (1, 2))
    samples = np.random.default_rng(0).standard_normal(60 * RATE_HZ, np.float32)
    ours_s = timed(scalogram, samples, RATE_HZ, FREQUENCIES_HZ, COLUMNS_PER_S, runs=5)[0] / 60
    print(
        f"Transform of a second in {len(FREQUENCIES_HZ)} rows: {1000 * ours_s:.2f} ms, fCWT "
        f"{1000 * theirs_s:.2f} ms: {theirs_s / ours_s:.1f} times as fast (target {FCWT_TIMES})"
    )
    return theirs_s / ours_s >= FCWT_TIMES


def imported_fcwt() -> Any:
    """Its Linux build brings FFTW along, under names by which the loader cannot find it."""
    if not (found := find_spec("fcwt")):
        sys.exit("fCWT is missing: pip install fcwt")
    if sys.platform == "linux":
        for name in ("libfftw3fl.so", "libfftw3f_ompl.so"):
            ctypes.CDLL(str(Path(str(found.origin)).with_name(name)), ctypes.RTLD_GLOBAL)
    import fcwt

    return fcwt


def fcwt_s(fcwt: Any, count: int, threads: int) -> float:
    """For a second of sound. Its wavelet's parameter is η / 2π."""
    wavelet, rows = fcwt.Morlet(0.955), len(FREQUENCIES_HZ)
    scales = fcwt.Scales(wavelet, fcwt.FCWT_LOGSCALES, RATE_HZ, *FREQUENCIES_HZ[[0, -1]], rows)
    samples = np.random.default_rng(0).standard_normal(count, np.float32)
    output, engine = np.ones((rows, count), np.complex64), fcwt.FCWT(wavelet, threads, False, True)
    return timed(engine.cwt, samples, scales, output, runs=5)[0] * RATE_HZ / count


def paper(folder: Path) -> bool:
    """Both learn from one drive with default settings, and hear the same seconds of another."""
    save_drives(folder, [varied_drive(1, 250, laps=2)])
    drive = varied_drive(2, 400, laps=2)
    samples, seconds = heard(drive), seconds_of(drive)
    subsample = [seconds[int(place)] for place in np.linspace(0, len(seconds) - 1, SUBSAMPLE_S)]
    clips = [(name, samples[round(at * RATE_HZ) :][:RATE_HZ]) for name, (at, _) in subsample]
    models = {
        name: trained(folder, folder / f"{name}.rqmodel", network=name)
        for name in ("fast", "paper")
    }
    results = {name: timed(accuracies, model, clips) for name, model in models.items()}
    spans_s = [span_s for _, span_s in seconds]
    whole_s, _ = timed(lambda: listened(models["fast"], samples, RATE_HZ).verdicts(spans_s))
    fast_s, paper_s = whole_s / drive.duration_s, results["paper"][0] / SUBSAMPLE_S
    for name, (_, (spans, windows)) in results.items():
        print(f"Simulated, {name}: {spans:.1%} of {SUBSAMPLE_S} seconds, {windows:.1%} of windows")
    print(
        f"Classifying a second ({1 / HOP_S:.0f} windows): {1000 * fast_s:.2f} ms, the paper's "
        f"{1000 * paper_s:.0f} ms: {paper_s / fast_s:.0f} times as fast (target {PAPER_TIMES})\n"
        f"At that pace, an hour of two channels takes {7200 * fast_s:.0f} s"
    )
    is_as_right = np.greater_equal(results["fast"][1], results["paper"][1]).all()
    return paper_s / fast_s >= PAPER_TIMES and bool(is_as_right)


def accuracies(model: Any, clips: list[tuple[str, np.ndarray]]) -> tuple[float, float]:
    spans, windows = [], []
    for name, samples in clips:
        listener = listened(model, samples, RATE_HZ)
        spans.append(listener.verdicts([(0, 1)])[0].surface == name)
        windows.extend(listener.window_probabilities().argmax(axis=1) == sorted(NAMES).index(name))
    return float(np.mean(spans)), float(np.mean(windows))


def training(folder: Path) -> bool:
    drives = [varied_drive(seed, 400, laps=3, channels=2) for seed in range(5)]
    minutes = sum(drive.duration_s for drive in drives) / 60
    save_drives(folder, drives)
    seconds, model = timed(trained, folder, folder / "model.rqmodel")
    figures = model.card.evaluation.overall
    print(
        f"Training on {minutes:.1f} minutes of two channels: {seconds:.0f} s (limit {TRAINING_S})\n"
        f"Simulated, on a drive left out: {figures['accuracy_pct']:.1f} % right, "
        f"{figures['baseline_pct']:.1f} % from loudness and speed"
    )
    return minutes >= 20 and seconds < TRAINING_S


def abstention(folder: Path, rate_hz: int = 16_000, seeds: Iterable[int] = (0,)) -> bool:
    takes, met = real_takes.prepared(ROOT / "audio", folder / str(rate_hz), rate_hz), []
    for seed in seeds:
        model = trained(takes.folder, folder / f"{rate_hz}-{seed}.rqmodel", seed=seed)
        right = real_takes.later_takes_right(model, takes)
        rejected = real_takes.clips_rejected(model, takes)
        print(
            f"Real, {rate_hz} Hz, seed {seed}: {right} of {len(takes.later)} later takes right, "
            f"{rejected} of {len(takes.not_tyre)} other sounds rejected"
        )
        met.append(right >= 0.95 * len(takes.later) and rejected >= 40)
    return all(met)


def sweep(folder: Path) -> bool:
    met = [abstention(folder, rate_hz, range(3)) for rate_hz in (16_000, 22_050, 44_100, 48_000)]
    return all(met)


def main() -> None:
    parts = {part.__name__: part for part in (transform, paper, training, abstention, sweep)}
    met = []
    for name in sys.argv[1:] or list(parts)[:-1]:
        with TemporaryDirectory() as folder:
            met.append(parts[name](Path(folder)))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
