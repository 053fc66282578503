"""A trained model beside the physical detector, or in its place."""

from dataclasses import replace

from workers.contract import Progress, ignore_progress
from workers.layers.motion import Motion
from workers.layers.networks.prediction import model_steps
from workers.layers.steps.matching import match
from workers.layers.steps.step import Step
from workers.learning.model import Model

DOUBTFUL_SHARE = 0.45


def steps_with_model(
    motion: Motion,
    physical: list[Step],
    model: Model,
    detector: str,
    progress: Progress = ignore_progress,
) -> list[Step]:
    return combined(physical, model_steps(motion, model, progress), detector)


def combined(physical: list[Step], learnt: list[Step], detector: str) -> list[Step]:
    """With `model` the model alone decides. Otherwise a step is sure only if both see it."""
    pairs = {
        place: other
        for place, other in match(physical, learnt).items()
        if physical[place].direction == learnt[other].direction
        and (detector != "model" or not physical[place].doubtful)
    }
    steps = [replace(physical[place], found_by="both") for place in pairs]
    matched = set(pairs.values())
    model_only = [step for place, step in enumerate(learnt) if place not in matched]
    if detector != "model":
        physics_only = [step for place, step in enumerate(physical) if place not in pairs]
        steps += [_doubted(step, "The model does not see it.") for step in physics_only]
        model_only = [_doubted(step, "Only the model sees it.") for step in model_only]
    return sorted(steps + model_only, key=lambda step: step.time_s)


def _doubted(step: Step, doubt: str) -> Step:
    if step.doubtful:
        return step
    return replace(step, doubt=doubt, confidence=round(DOUBTFUL_SHARE * step.confidence, 2))
