"""How the sensor sits on the robot, and so which of its readings is pitch."""

import re
from dataclasses import replace

import numpy as np

from workers.layers.logs.findings import Findings
from workers.layers.logs.inertial import AXES, TILT_BINS, Inertial, tilt_of
from workers.layers.logs.roles import Source
from workers.layers.logs.series import Singles
from workers.layers.logs.timeline import Floats
from workers.layers.motion import GRAVITY_M_S2
from workers.refusals import CannotAnalyse, NeedsAnswer

# A sensor nearer upright than this is taken as upright, so that the road's grade stays a grade.
SQUARE_WITHIN_DEG = 10.0
# The smallest step tilts a small robot by twice this.
NOTABLE_TILT_DEG = 1.2
CLEARLY_MORE = 1.7
NO_EVIDENCE = "The robot hardly tilts about either axis, so neither gives a step."
ROS_HEADING = re.compile(r"w_?x|.*angular.?vel.*|.*roll.*", re.IGNORECASE)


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
    gained = tilt_of(np.gradient(speeds, inertial.bin_s))
    felt = tilt_of(inertial.forces @ frame[0]) / np.linalg.norm(inertial.gravity)
    felt = (felt + inertial.turns @ frame[1] * rad_s_per) * GRAVITY_M_S2
    if gained.std() < 0.02 or not felt.any():
        return False
    return bool(felt @ gained < -0.6 * np.linalg.norm(felt) * np.linalg.norm(gained))
