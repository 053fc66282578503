"""An hour's robot log against an LSTM at every sample, and peak memory on eight hours.

    python -m benchmarks.survey_speed [--rate 60]

RoadQA runs as `roadqa analyse survey` in a fresh process, and its time includes reading. The
LSTM's does not: it has two layers of 64, and gets 50-sample windows in its fastest batch size.
"""

import argparse
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.measuring import analysed, apart

LEAST_RATIO, MOST_MEMORY_MB = 30, 500
SPEED_M_S, STEPS_AN_HOUR = 0.5, 30
GEOMETRY = ["wheelbase_m=0.4", "tof_ahead_m=0.15"]
SETTINGS = {
    "speed given": [*GEOMETRY, f"speed_m_s={SPEED_M_S}"],
    "heights from the distance sensor": GEOMETRY,
}


def write_log(path: Path, hours: int, rate_hz: float, seed: int = 0) -> int:
    """Gives its number of steps. Runs in a process of its own, whose memory no child inherits."""
    from dataclasses import replace

    import numpy as np

    from workers.layers.simulation.logger import csv_text
    from workers.layers.simulation.road import Road
    from workers.layers.simulation.robot import Robot
    from workers.layers.simulation.run import simulate
    from workers.layers.simulation.scenarios import random_road

    robot, length_m = Robot(rate_hz=rate_hz), 3600 * SPEED_M_S
    lane = random_road(np.random.default_rng(seed), robot, STEPS_AN_HOUR, apart_m=45)
    features = [feature for feature in lane.features if feature.at_m < length_m - 10]
    run = simulate(Road(length_m, features), robot, SPEED_M_S)
    with path.open("w") as stream:
        for hour in range(hours):
            text = csv_text(replace(run, motion=replace(run.motion, start_s=3600.0 * hour)))
            stream.write(text.partition("\n")[2] if hour else text)
    return hours * len(run.steps)


def lstm_seconds(samples: int) -> float:
    import torch

    lstm, head = torch.nn.LSTM(7, 64, 2, batch_first=True), torch.nn.Linear(64, 3)
    windows = torch.randn(samples + 49, 7).unfold(0, 50, 1).transpose(1, 2)

    @torch.inference_mode()
    def seconds(some: torch.Tensor, batch: int) -> float:
        started = perf_counter()
        for part in some.split(batch):
            head(lstm(part.contiguous())[0][:, -1]).argmax(dim=1)
        return perf_counter() - started

    seconds(windows[:512], 512)
    return seconds(windows, min((64, 256, 1024), key=lambda batch: seconds(windows[:4096], batch)))


def compare(path: Path, rate_hz: float) -> list[bool]:
    steps = apart(write_log, path, 1, rate_hz)
    peer_s = apart(lstm_seconds, round(3600 * rate_hz))
    met = []
    for name, settings in SETTINGS.items():
        runs = [analysed("survey", path, settings=settings) for _ in range(3)]
        seconds = statistics.median(run["seconds"] for run in runs)
        print(
            f"1 h at {rate_hz:g} Hz, {name}: LSTM {peer_s:.1f} s, RoadQA {seconds:.3f} s "
            f"(median of 3), {peer_s / seconds:.0f} times as fast; "
            f"{len(runs[0]['rows'])} steps of {steps}"
        )
        met.append(peer_s / seconds >= LEAST_RATIO)
    return met


def measure_memory(path: Path, rate_hz: float) -> bool:
    steps = apart(write_log, path, 8, rate_hz)
    run = analysed("survey", path, settings=GEOMETRY)
    print(
        f"8 h at {rate_hz:g} Hz, {path.stat().st_size / 1e6:.0f} MB: {run['seconds']:.1f} s, peak "
        f"memory {run['peak_mb']:.0f} MB; {len(run['rows'])} steps of {steps}"
    )
    return run["peak_mb"] < MOST_MEMORY_MB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=float, default=60, help="in Hz; the paper's is 60")
    rate_hz = parser.parse_args().rate
    with TemporaryDirectory() as folder:
        path = Path(folder) / "log.csv"
        met = [*compare(path, rate_hz), measure_memory(path, rate_hz)]
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
