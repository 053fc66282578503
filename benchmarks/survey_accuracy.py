"""The physical step detector on simulated lanes, by what the rig knows.

    python -m benchmarks.survey_accuracy [--lanes 150] [--starter]

The seeds, and so the speeds, rigs and roads, are none that the detector was tuned on. With
--starter, the starter network is scored on the same lanes.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from workers.layers.motion import RigGeometry
from workers.layers.networks.spec import LEARNER
from workers.layers.simulation.run import Run, simulate
from workers.layers.simulation.scenarios import random_legs, random_road, random_robot
from workers.layers.steps.detector import find_steps
from workers.layers.steps.matching import match
from workers.layers.steps.step import Step
from workers.learning.training import load_model

FIRST_SEED, STEPS_IN_A_LANE = 910_000, 6
LEAST_F1, LEAST_WITHIN = 0.99, 0.9
# Whether it has the speed, the distance sensor and the geometry.
RIGS = {
    "Speed, distance sensor, geometry": (True, True, True),
    "Speed alone": (True, False, False),
    "Distance sensor and geometry": (False, True, True),
    "Distance sensor alone": (False, True, False),
    "Wheelbase alone": (False, False, True),
    "Motion sensor alone": (False, False, False),
}


# With no geometry and no speed, nothing gives a sure scale. Those two are only reported.
HELD_TO_TARGETS = [name for name, (speed, _, geometry) in RIGS.items() if speed or geometry]


def lane(seed: int) -> Run:
    rng = np.random.default_rng(seed)
    robot = random_robot(rng, wheelbases_m=(0.15, 0.8))
    robot = replace(robot, rate_hz=float(rng.choice([20, 50, 60, 100, 200, 400])))
    if seed % 5 == 0:
        robot = replace(robot, tof_ahead_m=rng.choice([0, -0.5, -1.3]) * robot.wheelbase_m)
    road = random_road(rng, robot, STEPS_IN_A_LANE)
    speed_m_s = float(np.exp(rng.uniform(np.log(0.1), np.log(2))))
    legs = random_legs(rng, road, speed_m_s) if seed % 3 == 0 else ()
    return simulate(road, robot, speed_m_s, legs, surge=0.05, seed=seed)


def physical(has_speed: bool, has_tof: bool, has_geometry: bool) -> Callable[[Run], list[Step]]:
    def detect(run: Run) -> list[Step]:
        motion, robot = run.motion, run.robot
        motion = motion if has_speed else replace(motion, speed_m_s=None)
        motion = motion if has_tof else replace(motion, tof_m=None)
        geometry = RigGeometry(robot.wheelbase_m, robot.tof_ahead_m)
        return find_steps(motion, geometry if has_geometry else None)

    return detect


def starter(run: Run) -> list[Step]:
    from workers.layers.networks.prediction import model_steps

    return model_steps(run.motion, load_model(LEARNER))


def tally(run: Run, steps: list[Step]) -> Counter[str]:
    sure = [step for step in steps if not step.doubtful]
    counts = Counter(true=len(run.steps), sure=len(sure), doubtful=len(steps) - len(sure))
    for place, other in match(sure, run.steps).items():
        step, true = sure[place], run.steps[other]
        counts["found" if step.direction == true.direction else "wrong"] += 1
        if step.step_mm is not None:
            counts["sized"] += 1
            counts["within"] += abs(step.step_mm - true.step_mm) <= max(5, 0.08 * true.step_mm)
    return counts


def report(name: str, counts: Counter[str]) -> bool:
    """A step with no height counts against the heights, where any has one."""
    f1 = 2 * counts["found"] / (counts["true"] + counts["sure"])
    within = counts["within"] / counts["found"] if counts["sized"] else None
    heights = "none given"
    if within is not None:
        heights = f"{counts['sized'] / counts['found']:.1%} given, {within:.1%} within tolerance"
    print(
        f"{name}: F1 {f1:.4f}; {counts['true'] - counts['found']} of {counts['true']} missed, "
        f"{counts['sure'] - counts['found']} false, {counts['wrong']} wrong directions, "
        f"{counts['doubtful']} doubtful; heights: {heights}"
    )
    return f1 >= LEAST_F1 and not counts["wrong"] and (within is None or within >= LEAST_WITHIN)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lanes", type=int, default=150)
    parser.add_argument("--starter", action="store_true")
    options = parser.parse_args()
    detectors = {name: physical(*knows) for name, knows in RIGS.items()}
    detectors |= {"Starter network": starter} if options.starter else {}
    totals: dict[str, Counter[str]] = {name: Counter() for name in detectors}
    for run in map(lane, range(FIRST_SEED, FIRST_SEED + options.lanes)):
        for name, detect in detectors.items():
            totals[name].update(tally(run, detect(run)))
    met = {name: report(f"{name}, simulated", counts) for name, counts in totals.items()}
    sys.exit(0 if all(met[name] for name in HELD_TO_TARGETS) else "A target was missed.")


if __name__ == "__main__":
    main()
