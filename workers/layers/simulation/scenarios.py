"""The paper's 54 scenarios, and random lanes with everything that is not a step among the steps."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from workers.layers.simulation.driving import Leg
from workers.layers.simulation.road import VERTICAL, Edge, Feature, Grade, Hump, Road, loose_stone
from workers.layers.simulation.robot import Robot
from workers.layers.simulation.run import Run, simulate

TRIALS = {
    "surface on base": (40, 50, 70),
    "base on subbase": (150, 175, 200),
    "subbase on subgrade": (150, 175, 200),
}
# The paper names its slopes and gives no angles. These are 1:1, 1:3 and 1:10.
SLOPES = {"high": 1.0, "medium": 1 / 3, "low": 0.1}
EDGE_SLOPES = (0.1, 0.1, 0.15, 0.2, 1 / 3, 0.5, 1.0, VERTICAL)
LEAD_M = 4.0


@dataclass(frozen=True)
class Scenario:
    trial: str
    height_mm: int
    slope: str
    direction: str

    @property
    def name(self) -> str:
        return f"{self.trial}, {self.height_mm} mm {self.direction}, {self.slope} slope"

    def run(self, seed: int) -> Run:
        """Speed, wheel size and wheelbase vary with the seed."""
        rng = np.random.default_rng(seed)
        sign = 1 if self.direction == "up" else -1
        edge = Edge(rng.uniform(3, 5), sign * self.height_mm, SLOPES[self.slope])
        robot = replace(random_robot(rng), rate_hz=60, tof_ahead_m=rng.uniform(0.1, 0.25))
        road = Road(edge.at_m + edge.length_m + LEAD_M, [edge])
        return simulate(road, robot, rng.uniform(0.4, 1.0), surge=0.05, seed=seed)


PAPER_SCENARIOS = tuple(
    Scenario(trial, height_mm, slope, direction)
    for trial, heights_mm in TRIALS.items()
    for height_mm, slope, direction in product(heights_mm, SLOPES, ("up", "down"))
)


def random_robot(rng: np.random.Generator, wheelbases_m: tuple[float, float] = (0.3, 0.7)) -> Robot:
    wheelbase_m = rng.uniform(*wheelbases_m)
    return Robot(
        wheelbase_m=wheelbase_m,
        wheel_radius_m=wheelbase_m * rng.uniform(0.15, 0.35),
        tof_ahead_m=rng.uniform(0.05, 0.3),
        tof_height_m=rng.uniform(0.25, 0.4),
        rate_hz=float(rng.choice([25, 50, 60, 100, 200])),
        gyro_bias_deg_s=rng.uniform(-5, 5),
        vibration=rng.uniform(0.6, 1.1),
        bounce_hz=rng.uniform(5, 11),
    )


def random_road(rng: np.random.Generator, robot: Robot, steps: int, apart_m: float = 8.0) -> Road:
    """As many humps, potholes, stones and changes of grade as steps, 3 m to `apart_m` apart."""
    features: list[Feature] = []
    at_m, grade_pct = LEAD_M, 0.0
    for is_step in rng.permutation([True, False] * steps):
        feature = _edge(rng, at_m, robot) if is_step else _decoy(rng, at_m, grade_pct)
        grade_pct += feature.change_pct if isinstance(feature, Grade) else 0
        features.append(feature)
        at_m += feature.length_m + rng.uniform(3, apart_m)
    return Road(at_m + 1, features)


def random_legs(rng: np.random.Generator, road: Road, speed_m_s: float) -> list[Leg]:
    """With a hard stop at a random place."""
    stop = Leg(rng.uniform(1, road.length_m - 1), speed_m_s, wait_s=rng.uniform(1, 8))
    return [stop, Leg(road.length_m, speed_m_s)]


def _edge(rng: np.random.Generator, at_m: float, robot: Robot) -> Edge:
    height_mm = rng.choice([40, 50, 70, rng.uniform(40, 200), rng.uniform(40, 200), 150, 200])
    # A robot that would tip past 30° needs a gentler ramp.
    steepest = VERTICAL if height_mm / 1000 <= robot.wheelbase_m / 2 else 0.5
    return Edge(at_m, rng.choice([-1, 1]) * height_mm, min(rng.choice(EDGE_SLOPES), steepest))


def _decoy(rng: np.random.Generator, at_m: float, grade_pct: float) -> Feature:
    height_mm, length_m = rng.choice([-1, 1]) * rng.uniform(30, 90), rng.uniform(0.4, 2)
    change_pct = rng.uniform(2, 4) * (-np.sign(grade_pct) or 1)
    decoys: list[Feature] = [
        Hump(at_m, height_mm, length_m),
        Hump(at_m, height_mm, length_m, slope=rng.uniform(0.2, 1)),
        Grade(at_m, change_pct, rng.uniform(0.05, 2)),
        Grade(at_m, change_pct, 0.05),
        loose_stone(at_m, rng.uniform(10, 30)),
    ]
    return decoys[rng.integers(len(decoys))]
