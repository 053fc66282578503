"""How the sensor sits on the robot, and so which of its readings is pitch."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workers.layers.logs import units
from workers.layers.logs.findings import Findings
from workers.layers.logs.roles import Source
from workers.layers.logs.series import Singles
from workers.layers.logs.settings import LogSettings
from workers.layers.logs.timeline import Floats
from workers.layers.signals import moving_mean
from workers.refusals import CannotAnalyse, NeedsAnswer

AXES = "xyz"
BIN_S = 0.1
# Tilt is what remains between means over these many bins: neither shaking nor drift.
TILT_BINS = (5, 61)
# A sensor nearer upright than this is taken as upright, so that the road's grade stays a grade.
SQUARE_WITHIN_DEG = 10.0
# The smallest step tilts a small robot by twice this.
NOTABLE_TILT_DEG = 1.2
CLEARLY_MORE = 1.7
MOST_PLOTTED = 800
NO_EVIDENCE = "The robot hardly tilts about either axis, so neither gives a step."
ROS_HEADING = re.compile(r"w_?x|.*angular.?vel.*|.*roll.*", re.IGNORECASE)


@dataclass(frozen=True)
class Inertial:
    """Readings in the logger's own units and axes, summarised ten times a second."""

    accel: list[Singles]
    gyro: list[Singles]
    rate_hz: float
    gap: NDArray[np.bool_]

    def binned(self, signal: NDArray) -> Floats:
        size = max(round(BIN_S * self.rate_hz), 1)
        return signal[: len(signal) // size * size].reshape(-1, size).mean(axis=1).astype(float)

    @cached_property
    def bin_s(self) -> float:
        return max(round(BIN_S * self.rate_hz), 1) / self.rate_hz

    @cached_property
    def forces(self) -> Floats:
        return np.column_stack([self.binned(axis) for axis in self.accel])

    @cached_property
    def gravity(self) -> Floats:
        return np.median(self.forces, axis=0)

    @cached_property
    def level_axes(self) -> list[int]:
        return [axis for axis in range(3) if axis != np.abs(self.gravity).argmax()]

    @cached_property
    def turns(self) -> Floats:
        """Tilt about each axis by the gyroscope, in its unit times seconds."""
        rates = np.column_stack([self.binned(axis) for axis in self.gyro])
        return _tilt(np.cumsum(rates - np.median(rates, axis=0), axis=0) * self.bin_s)

    def scale_by_tilt(self) -> tuple[float, float] | None:
        """The range of rad/s per unit in which the accelerometer bears the gyroscope out."""
        size = np.linalg.norm(self.gravity)
        seen = _tilt(np.cross(self.forces, self.gravity) / size**2)[:, self.level_axes].ravel()
        turned = self.turns[:, self.level_axes].ravel()
        # Only where it tilted: the flat between steps would add nothing but shaking.
        tilted = np.abs(turned) > 0.25 * np.percentile(np.abs(turned), 99.9)
        seen, turned = seen[tilted], turned[tilted]
        if (together := seen @ turned) <= 0:
            return None
        fit = together**2 / (seen @ seen) / (turned @ turned)
        error = np.sqrt(max(1 / fit - 1, 0) / max(len(turned) / TILT_BINS[0], 1))
        slope, spread = together / (turned @ turned), 1.2 + 3 * error
        return (slope / spread, slope * spread) if fit > 0.5 and error < 0.3 else None

    def turn_per_shake(self) -> float:
        logged = np.flatnonzero(~self.gap[:500_000])
        turn, shake = (
            np.sqrt(sum(float(signals[axis][logged].var()) for axis in self.level_axes))
            for signals in (self.gyro, self.accel)
        )
        shake *= units.GRAVITY_M_S2 / np.linalg.norm(self.gravity)
        return float(turn / shake) if shake else np.inf


def plot_of(inertial: Inertial) -> dict[str, list[float]]:
    """What can be shown before axes and units are known. Thinning keeps each stretch's peak."""
    turns = inertial.turns
    parts = np.array_split(np.arange(len(turns)), min(len(turns), MOST_PLOTTED))
    rows = [
        part[np.abs(turns[part][:, inertial.level_axes]).max(axis=1).argmax()] for part in parts
    ]
    series = {"time_s": (np.array(rows) + 0.5) * inertial.bin_s}
    for name, values in (("turn", turns), ("accel", inertial.forces)):
        series |= {f"{name}_{axis}": values[rows, place] for place, axis in enumerate(AXES)}
    return {name: np.nan_to_num(values).round(4).tolist() for name, values in series.items()}


def _tilt(angles: Floats) -> Floats:
    short, long = (moving_mean(angles, count) for count in TILT_BINS)
    return short - long


def gyro_unit(inertial: Inertial, source: Source, settings: LogSettings, findings: Findings) -> str:
    fastest = max(float(np.percentile(np.abs(axis[::3]), 99.9)) for axis in inertial.gyro)
    if settings.gyro_unit:
        unit: str = settings.gyro_unit
    elif source.unit in units.RAD_S_PER:
        unit = source.unit
        findings.infer("gyro_unit", unit, "By the heading.")
    elif "seconds_elapsed" in source.table.headings:
        unit = "rad/s"
        findings.infer("gyro_unit", unit, "Sensor Logger writes no other.")
    else:
        is_raw = all(
            number % 1 == 0 for number in np.nan_to_num(source.table.numbers(source.columns[0]))
        )
        evidence = inertial.turn_per_shake(), fastest, inertial.scale_by_tilt()
        return units.gyro_unit(*evidence, is_raw, findings)
    _check_gyro_unit(unit, inertial.scale_by_tilt(), fastest, findings)
    return unit


def _check_gyro_unit(
    unit: str, by_tilt: tuple[float, float] | None, fastest: float, findings: Findings
) -> None:
    scale = units.RAD_S_PER[unit]
    is_far_out = by_tilt is not None and not by_tilt[0] / 10 < scale < by_tilt[1] * 10
    if is_far_out or fastest * scale > units.FASTEST_TURN_RAD_S:
        raise NeedsAnswer(
            "wrong_gyro_unit",
            f"The gyroscope in {findings.name} cannot be in {unit}: the robot would tilt far "
            "more, or far less, than its accelerometer shows. Choose its unit.",
            "gyro_unit",
            [other for other in units.RAD_S_PER if other != unit],
        )


def pitch_axis(
    inertial: Inertial, rad_s_per: float, source: Source, given: str | None, findings: Findings
) -> int:
    level = inertial.level_axes
    if given and AXES.index(given) not in level:
        raise CannotAnalyse(
            "pitch_axis_upright",
            f"Gravity lies along {given} in {findings.name}, so that cannot be the pitch axis. "
            f"Choose {AXES[level[0]]} or {AXES[level[1]]}.",
        )
    if given:
        return AXES.index(given)
    axis, reason = _likeliest_axis(inertial, rad_s_per, source, findings.name)
    findings.infer("pitch_axis", AXES[axis], reason)
    if reason == NO_EVIDENCE:
        # A rig that was saved from this log must not keep it.
        del findings.inferred["pitch_axis"]
    return axis


def _likeliest_axis(
    inertial: Inertial, rad_s_per: float, source: Source, name: str
) -> tuple[int, str]:
    level = inertial.level_axes
    # The eighth power weighs the few large tilts, without resting on the single largest.
    tilts = np.degrees(np.abs(inertial.turns[:, level]) * rad_s_per)
    less, more = np.argsort(weights := (tilts**8).sum(axis=0) ** (1 / 8), kind="stable")
    is_notable = tilts.max() > NOTABLE_TILT_DEG
    is_ros = ROS_HEADING.fullmatch(source.headings[0]) and 1 in level
    if is_notable and weights[more] > CLEARLY_MORE * weights[less] * (2 if is_ros else 1):
        return level[more], f"The robot tilts most about {AXES[level[more]]}, as it does on a step."
    if is_ros:
        return 1, "The headings follow the robotics convention, in which x points forward."
    if not is_notable:
        return level[more], NO_EVIDENCE
    raise NeedsAnswer(
        "unknown_pitch_axis",
        f"The robot in {name} tilts about as much about {AXES[level[0]]} as about "
        f"{AXES[level[1]]}. Say which of the sensor's axes lies along the axles.",
        "pitch_axis",
        [AXES[axis] for axis in level],
    )


def frame_of(inertial: Inertial, axis: int) -> Floats:
    """Rows for forward, left and up in the sensor's axes.

    The remaining axis points forward, except that a phone stood upright looks along -z.
    """
    up = inertial.gravity / np.linalg.norm(inertial.gravity)
    if np.abs(up).max() > np.cos(np.radians(SQUARE_WITHIN_DEG)):
        up = np.round(up)
    (ahead,) = set(inertial.level_axes) - {axis}
    left = np.eye(3)[axis] - up[axis] * up
    left /= np.linalg.norm(left)
    left *= np.sign(np.cross(left, up)[ahead]) * (-1 if ahead == 2 else 1)
    return np.array([np.cross(left, up), left, up])


def along(direction: Floats, axes: list[Singles], scale: float) -> Singles:
    parts = zip(direction * scale, axes, strict=True)
    first, *others = (np.float32(share) * axis for share, axis in parts if share)
    return sum(others, first)


def right_handed(
    inertial: Inertial, frame: Floats, axis: int, rad_s_per: float, findings: Findings
) -> Inertial:
    """Some loggers turn the pitch rate's sign, so that nose up is positive."""
    turned = replace(
        inertial, gyro=[-each if n == axis else each for n, each in enumerate(inertial.gyro)]
    )
    if inertial.scale_by_tilt() or not (scale := turned.scale_by_tilt()):
        return inertial
    if not scale[0] < rad_s_per < scale[1]:
        return inertial
    findings.warn(
        "mirrored_gyro",
        f"The gyroscope and the accelerometer in {findings.name} tilt opposite ways about "
        f"{AXES[axis]}. A positive rate is read as nose up. Check one step that you know.",
    )
    return turned if frame[1, axis] > 0 else inertial


def faces_backwards(inertial: Inertial, frame: Floats, rad_s_per: float, speed: Singles) -> bool:
    """Whether the sensor, once its tilt is taken off, feels braking as the wheels speed up."""
    speeds = inertial.binned(speed)
    if np.isnan(speeds).any() or len(speeds) < TILT_BINS[1]:
        return False
    gained = _tilt(np.gradient(speeds, inertial.bin_s))
    felt = _tilt(inertial.forces @ frame[0]) / np.linalg.norm(inertial.gravity)
    felt = (felt + inertial.turns @ frame[1] * rad_s_per) * units.GRAVITY_M_S2
    if gained.std() < 0.02 or not felt.any():
        return False
    return bool(felt @ gained < -0.6 * np.linalg.norm(felt) * np.linalg.norm(gained))
