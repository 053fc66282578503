"""From a trained network to classes of windows, and from those to steps."""

from functools import lru_cache

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d

from workers.contract import Progress, ignore_progress
from workers.layers.motion import Motion, Signal
from workers.layers.networks.architectures import Classifier
from workers.layers.networks.windows import Design, Windows, cut_windows, has_distance
from workers.layers.steps.step import Direction, Step
from workers.learning.model import Model
from workers.learning.weights import load_weights
from workers.refusals import CannotAnalyse

DESIGN_NAME = "design.json"
BATCH = 1024
SMOOTHING_S = 0.6
# Balanced training overrates the rare classes, so an event must peak well above a half.
EVENT_PEAK = 0.8
# A plateau between the axles shows little, so one step may come as two parts this far apart.
JOINED_S = 1.0
DIRECTIONS: tuple[Direction, ...] = ("up", "down")


@lru_cache(maxsize=3)
def network_of(model: Model) -> tuple[Classifier, Design]:
    design = model.parsed(DESIGN_NAME, Design)
    network = Classifier(design)
    load_weights(network, model)
    return network.eval(), design


def model_steps(motion: Motion, model: Model, progress: Progress = ignore_progress) -> list[Step]:
    network, design = network_of(model)
    windows = windows_for(motion, design, "This log")
    return events(windows, chances(network, windows, progress), design)


def windows_for(motion: Motion, design: Design, name: str) -> Windows:
    if design.needs_distance and not has_distance(motion):
        raise CannotAnalyse(
            "no_distance_sensor",
            f"{name} has no distance sensor readings, which the {design.name} needs. Use a model "
            "trained on the motion sensor alone, or the physical detector.",
        )
    return cut_windows(motion, design)


@torch.no_grad()
def chances(network: Classifier, windows: Windows, progress: Progress = ignore_progress) -> Signal:
    parts = []
    for start in range(0, len(windows), BATCH):
        batch = torch.from_numpy(windows.take(slice(start, start + BATCH)))
        parts.append(network(batch.to(network.lowest.device)).softmax(dim=1).cpu().numpy())
        progress(min((start + BATCH) / len(windows), 1))
    return np.concatenate(parts)


def events(windows: Windows, chance: Signal, design: Design) -> list[Step]:
    """Neighbouring windows of change are one event, which goes the way that most of them do."""
    apart_s = design.stride / design.rate_hz
    smooth = uniform_filter1d(chance, max(1, round(SMOOTHING_S / apart_s)), axis=0)
    changing = np.flatnonzero(smooth[:, 0] < 0.5)
    breaks = np.flatnonzero(np.diff(changing) > max(JOINED_S / apart_s, 1)) + 1
    steps = []
    for run in np.split(changing, breaks) if len(changing) else []:
        way = int(smooth[run, 1:].sum(axis=0).argmax())
        if (peak := float(smooth[run, 1 + way].max())) >= EVENT_PEAK:
            start_s, end_s = windows.time_s[run[[0, -1]]].tolist()
            middle_s = (start_s + end_s) / 2
            steps.append(
                Step(
                    middle_s,
                    start_s,
                    end_s,
                    DIRECTIONS[way],
                    None,
                    round(peak, 2),
                    found_by="model",
                )
            )
    return steps
