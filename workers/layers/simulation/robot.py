"""A rigid body on two round wheels, and what its distance sensor sees."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import grey_dilation

from workers.layers.motion import RigGeometry, Signal
from workers.layers.simulation.road import GRID_M, Road

HALVINGS = 12
CONE_RAYS = np.linspace(-0.5, 0.5, 5)
RAY_HALVINGS = 11
LONGEST_RAY_M = 1.0


@dataclass(frozen=True)
class Robot:
    wheelbase_m: float = 0.4
    wheel_radius_m: float = 0.1
    # None for a robot without a distance sensor.
    tof_ahead_m: float | None = 0.15
    tof_height_m: float = 0.3
    tof_cone_deg: float = 25.0
    tof_rate_hz: float = 30.0
    tof_noise_mm: float = 2.0
    tof_dropout_share: float = 0.01
    rate_hz: float = 60.0
    gyro_bias_deg_s: float = 1.0
    # How far the bias wanders in an hour.
    gyro_drift_deg_s: float = 0.1
    gyro_range_deg_s: float = 500.0
    accel_range_g: float = 4.0
    # As a multiple of a Husky's on asphalt.
    vibration: float = 1.0
    # The body's bounce on its tyres, and its nose's dip under braking.
    bounce_hz: float = 8.0
    dive_deg_per_m_s2: float = 0.6

    @property
    def geometry(self) -> RigGeometry:
        return RigGeometry(self.wheelbase_m, self.tof_ahead_m, self.wheel_radius_m)


@dataclass(frozen=True)
class Pose:
    """Of the point midway between the hubs."""

    along_m: Signal
    height_m: Signal
    pitch_rad: Signal


class Ground:
    def __init__(self, road: Road, robot: Robot) -> None:
        self.robot = robot
        self.along_m, self.heights_m = road.profile()
        reach = int(robot.wheel_radius_m / GRID_M)
        rim_m = np.sqrt(
            np.maximum(robot.wheel_radius_m**2 - (np.arange(-reach, reach + 1) * GRID_M) ** 2, 0)
        )
        self.hubs_m = grey_dilation(self.heights_m, structure=rim_m, mode="nearest")

    def pose(self, along_m: Signal) -> Pose:
        """Finds, by halving, the pitch at which both wheels touch."""
        half_m = self.robot.wheelbase_m / 2
        pitch = np.zeros_like(along_m)
        for halving in range(HALVINGS):
            rear_m, front_m = self._hubs_m(along_m, half_m * np.cos(pitch))
            pitch += np.sign(front_m - rear_m - 2 * half_m * np.sin(pitch)) * 0.7 / 2**halving
        rear_m, front_m = self._hubs_m(along_m, half_m * np.cos(pitch))
        return Pose(along_m, (rear_m + front_m) / 2, pitch)

    def range_m(self, pose: Pose) -> Signal:
        """The mean over the sensor's cone, whose axis points down the body's own vertical."""
        robot = self.robot
        ahead_m = robot.wheelbase_m / 2 + (robot.tof_ahead_m or 0)
        above_m = robot.tof_height_m - robot.wheel_radius_m
        sine, cosine = np.sin(pose.pitch_rad), np.cos(pose.pitch_rad)
        along_m = pose.along_m + ahead_m * cosine - above_m * sine
        height_m = pose.height_m + ahead_m * sine + above_m * cosine
        aside = np.radians(robot.tof_cone_deg) * CONE_RAYS
        rays_m = [self._ray_m(along_m, height_m, pose.pitch_rad + angle) for angle in aside]
        return np.mean(np.cos(aside)[:, None] * rays_m, axis=0)

    def _hubs_m(self, along_m: Signal, half_m: Signal) -> list[Signal]:
        return [np.interp(along_m + side * half_m, self.along_m, self.hubs_m) for side in (-1, 1)]

    def _ray_m(self, along_m: Signal, height_m: Signal, angle: Signal) -> Signal:
        sine, cosine = np.sin(angle), np.cos(angle)
        length_m = np.full_like(along_m, LONGEST_RAY_M / 2)
        for halving in range(2, RAY_HALVINGS + 2):
            ground_m = np.interp(along_m + length_m * sine, self.along_m, self.heights_m)
            length_m += (
                np.sign(height_m - length_m * cosine - ground_m) * LONGEST_RAY_M / 2**halving
            )
        return length_m
