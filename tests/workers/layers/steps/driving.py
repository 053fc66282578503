from dataclasses import replace

import numpy as np

from workers.layers.simulation.road import Road
from workers.layers.simulation.robot import Robot
from workers.layers.simulation.run import simulate
from workers.layers.steps.detector import find_steps

ROBOT = Robot(vibration=0.5)
KNOWING = ["speed", "distance sensor", "nothing"]


def knowing(run, what):
    motion = run.motion
    if what == "speed":
        return replace(motion, tof_m=None), None
    if what == "distance sensor":
        return replace(motion, speed_m_s=None), run.robot.geometry
    return replace(motion, speed_m_s=None, tof_m=None), None


def driven(*features, what="speed", robot=ROBOT, length_m=16, **how):
    return find_steps(*knowing(simulate(Road(length_m, features), robot, **how), what))


def sure(steps):
    return [step for step in steps if not step.doubtful]


def directions(steps):
    return [step.direction for step in sure(steps)]


def tolerance_mm(height_mm):
    return max(5, 0.08 * np.abs(height_mm))
