"""Changes of surface found on simulated drives, from the files to the sections.

    python -m benchmarks.drive_sections

The detector's constants were chosen on seeds 0 to 39, and none of those is used here.
"""

import csv
import io
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from workers.acoustics import simulation
from workers.acoustics.spec import SPEC
from workers.contract import InputFile

FIRST_SEED, DRIVE_M, WITHIN_M = 1000, 10_000, 20
LEAST_FOUND, MOST_FALSE_IN_5_KM = 0.95, 1


@dataclass(frozen=True)
class Conditions:
    drives: int = 8
    kmh: tuple[float, float] = (30, 110)
    stop_share: float = 0.0
    passing_per_km: float = 2.0
    unevenness_db: float = 0.3
    lengths_m: tuple[float, float] = (100, 700)
    least_difference_db: float = 1.5
    wander_m: float = 1.5
    has_track: bool = True


# The target applies to the first. The others show how the result moves.
CONDITIONS = {
    "Changing speed, with traffic": Conditions(drives=30),
    "No traffic": Conditions(passing_per_km=0),
    "Surfaces at least 3 dB apart": Conditions(least_difference_db=3),
    "Town: stops, uneven surfaces, poor GPS": Conditions(
        drives=4, kmh=(20, 60), stop_share=0.2, unevenness_db=0.6, wander_m=8
    ),
    "Sections of 50 to 100 m": Conditions(drives=2, lengths_m=(50, 100)),
    "No track": Conditions(has_track=False),
}


def simulated_drive(seed: int, conditions: Conditions) -> simulation.Drive:
    random = np.random.default_rng(seed)
    return simulation.Drive(
        simulation.random_stretches(
            random, DRIVE_M, conditions.lengths_m, conditions.least_difference_db
        ),
        simulation.changing_speeds(random, 2000, conditions.kmh, conditions.stop_share),
        tyre=list(simulation.TYRES.values())[seed % 2],
        passing_per_km=conditions.passing_per_km,
        unevenness_db=conditions.unevenness_db,
        seed=seed,
    )


def tally(folder: Path, seed: int, conditions: Conditions) -> Counter:
    drive = simulated_drive(seed, conditions)
    paths = [folder / "drive.wav", folder / "drive.gpx"]
    paths[0].write_bytes(simulation.wav_of(drive))
    paths[1].write_bytes(simulation.gpx_of(drive, wander_m=conditions.wander_m))
    outcome = SPEC.run([InputFile.at(path) for path in paths[: 1 + conditions.has_track]])
    table = io.StringIO(outcome.artefacts["sections.csv"]().decode("utf-8-sig"))
    found_m = drive.distance_at([float(row["start_s"]) for row in csv.DictReader(table)][1:])
    true_m = drive.ends_m[:-1]
    hits = int((np.abs(found_m[:, None] - true_m) <= WITHIN_M).any(axis=0).sum())
    spoilt = sum("wind" in row["flags"] or "speech" in row["flags"] for row in outcome.rows)
    counts = {"changes": len(true_m), "hits": hits, "false": len(found_m) - hits, "spoilt": spoilt}
    return Counter(counts, metres=round(drive.ends_m[-1]))


def meets_target(folder: Path, name: str, first_seed: int) -> bool:
    conditions = CONDITIONS[name]
    seeds = range(first_seed, first_seed + conditions.drives)
    total = sum((tally(folder, seed, conditions) for seed in seeds), Counter())
    found, false_in_5_km = total["hits"] / total["changes"], 5000 * total["false"] / total["metres"]
    print(
        f"{name}: {total['metres'] / 1000:.0f} km, {total['hits']} of {total['changes']} changes "
        f"({found:.1%}) within {WITHIN_M} m, {false_in_5_km:.2f} false in 5 km; "
        f"{total['spoilt']} segments wrongly marked for wind or speech",
        flush=True,
    )
    return found >= LEAST_FOUND and false_in_5_km < MOST_FALSE_IN_5_KM


def main() -> None:
    with TemporaryDirectory() as folder:
        met = [
            meets_target(Path(folder), name, FIRST_SEED * number)
            for number, name in enumerate(CONDITIONS, 1)
        ]
    sys.exit(0 if met[0] else "A target was missed.")


if __name__ == "__main__":
    main()
