"""One simulated run: what the sensors gave, and what was really there."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import signal

from workers.layers.motion import DOWN, GRAVITY_M_S2, UP, Motion, Signal
from workers.layers.simulation.driving import Leg, places_m
from workers.layers.simulation.road import Edge, Road
from workers.layers.simulation.robot import Ground, Pose, Robot
from workers.layers.simulation.vibration import vibration

BOUNCE_DAMPING = 0.45
# An MPU6050's own noise, per √Hz.
GYRO_NOISE_RAD_S, ACCEL_NOISE_M_S2 = 1e-4, 0.004
FULL_VIBRATION_M_S = 0.08


@dataclass(frozen=True)
class TrueStep:
    """`time_s` is when the robot's middle passed the ramp's. Up and down go by its travel."""

    time_s: float
    start_s: float
    end_s: float
    at_m: float
    direction: str
    step_mm: float


@dataclass(frozen=True)
class Run:
    # With the true speed and labels; take away what the rig under test would not know.
    motion: Motion
    steps: list[TrueStep]
    along_m: Signal
    robot: Robot


def simulate(
    road: Road,
    robot: Robot | None = None,
    speed_m_s: float = 0.5,
    legs: Sequence[Leg] = (),
    surge: float = 0.0,
    seed: int = 0,
) -> Run:
    """Drives the whole road at `speed_m_s`, unless `legs` say otherwise."""
    robot, rng = robot or Robot(), np.random.default_rng(seed)
    ground = Ground(road, robot)
    along_m = places_m(legs or [Leg(road.length_m, speed_m_s)], robot.rate_hz, surge)
    pose = _sprung(ground.pose(along_m), robot)
    steps = sorted(
        (step for edge in road.edges for step in _crossings(edge, along_m, robot)),
        key=lambda step: step.time_s,
    )
    speeds_m_s = _rate_of(along_m, robot)
    pitch, roll, yaw = _gyroscope(pose, speeds_m_s, robot, rng)
    forward, lateral, up = _accelerometer(pose, speeds_m_s, robot, rng)
    motion = Motion(
        robot.rate_hz,
        *(pitch, roll, yaw, forward, lateral, up),
        tof_m=None if robot.tof_ahead_m is None else _distance_sensor(ground, pose, rng),
        speed_m_s=speeds_m_s,
        labels=_labels(steps, len(along_m), robot.rate_hz),
    )
    return Run(motion, steps, along_m, robot)


def _rate_of(values: Signal, robot: Robot) -> Signal:
    return np.gradient(values) * robot.rate_hz


def _sprung(pose: Pose, robot: Robot) -> Pose:
    turn = 2 * np.pi * robot.bounce_hz
    spring = signal.bilinear([turn**2], [1, 2 * BOUNCE_DAMPING * turn, turn**2], robot.rate_hz)
    dive = np.radians(robot.dive_deg_per_m_s2) * _rate_of(_rate_of(pose.along_m, robot), robot)
    height_m, pitch_rad = (
        signal.lfilter(*spring, values - values[0]) + values[0]
        for values in (pose.height_m, pose.pitch_rad + dive)
    )
    return Pose(pose.along_m, height_m, pitch_rad)


def _shaking(speeds_m_s: Signal, robot: Robot) -> Signal:
    return robot.vibration * np.minimum(abs(speeds_m_s) / FULL_VIBRATION_M_S, 1)


def _gyroscope(
    pose: Pose, speeds_m_s: Signal, robot: Robot, rng: np.random.Generator
) -> list[Signal]:
    count, rate_hz, limit = len(speeds_m_s), robot.rate_hz, np.radians(robot.gyro_range_deg_s)
    rates = []
    for channel, angle in (("pitch", pose.pitch_rad), ("roll", 0), ("yaw", 0)):
        shaken = vibration(channel, count, rate_hz, rng).cumsum() / rate_hz
        angle = angle + (shaken - shaken.mean()) * _shaking(speeds_m_s, robot)
        drift = (
            robot.gyro_drift_deg_s * rng.standard_normal(count).cumsum() / (3600 * rate_hz) ** 0.5
        )
        noise = rng.normal(0, GYRO_NOISE_RAD_S * (rate_hz / 2) ** 0.5, count)
        rate = np.diff(angle, prepend=angle[0]) * rate_hz + noise
        rates.append(np.clip(rate + np.radians(robot.gyro_bias_deg_s + drift), -limit, limit))
    return rates


def _accelerometer(
    pose: Pose, speeds_m_s: Signal, robot: Robot, rng: np.random.Generator
) -> list[Signal]:
    count, limit = len(speeds_m_s), robot.accel_range_g * GRAVITY_M_S2
    onward = _rate_of(speeds_m_s, robot)
    upward = _rate_of(_rate_of(pose.height_m, robot), robot) + GRAVITY_M_S2
    sine, cosine = np.sin(pose.pitch_rad), np.cos(pose.pitch_rad)
    felt = {
        "forward": onward * cosine + upward * sine,
        "lateral": 0,
        "up": upward * cosine - onward * sine,
    }
    shaking, noise = _shaking(speeds_m_s, robot), ACCEL_NOISE_M_S2 * (robot.rate_hz / 2) ** 0.5
    return [
        np.clip(
            value
            + shaking * vibration(name, count, robot.rate_hz, rng)
            + rng.normal(0, noise, count),
            -limit,
            limit,
        )
        for name, value in felt.items()
    ]


def _distance_sensor(ground: Ground, pose: Pose, rng: np.random.Generator) -> Signal:
    """Each reading is held until the next, in whole millimetres."""
    robot = ground.robot
    reading = (np.arange(len(pose.along_m)) * min(robot.tof_rate_hz / robot.rate_hz, 1)).astype(int)
    taken = np.flatnonzero(np.diff(reading, prepend=-1))
    ranges_m = ground.range_m(Pose(*(values[taken] for values in vars(pose).values())))
    ranges_m = np.round(ranges_m + rng.normal(0, robot.tof_noise_mm / 1000, len(taken)), 3)
    ranges_m[rng.random(len(taken)) < robot.tof_dropout_share] = np.nan
    return ranges_m[reading]


def _crossings(edge: Edge, along_m: Signal, robot: Robot) -> list[TrueStep]:
    middle_m = edge.at_m + edge.length_m / 2
    reach_m = (edge.length_m + robot.wheelbase_m + robot.wheel_radius_m) / 2
    near = np.flatnonzero((along_m > middle_m - reach_m) & (along_m < middle_m + reach_m))
    steps = []
    for visit in np.split(near, np.flatnonzero(np.diff(near) > 1) + 1) if len(near) else []:
        past = along_m[visit] > middle_m
        if past[0] != past[-1]:
            instants = visit[[int(np.argmax(past != past[0])), 0, -1]] / robot.rate_hz
            time_s, start_s, end_s = instants.tolist()
            direction = "up" if (edge.height_mm > 0) == past[-1] else "down"
            steps.append(TrueStep(time_s, start_s, end_s, middle_m, direction, abs(edge.height_mm)))
    return steps


def _labels(steps: list[TrueStep], count: int, rate_hz: float) -> np.ndarray:
    labels = np.zeros(count, np.int8)
    for step in steps:
        span = slice(round(step.start_s * rate_hz), round(step.end_s * rate_hz) + 1)
        labels[span] = UP if step.direction == "up" else DOWN
    return labels
