from dataclasses import replace

import numpy as np
import pytest
import torch

from workers.layers.networks.architectures import Classifier
from workers.layers.networks.combining import combined
from workers.layers.networks.course import course_of
from workers.layers.networks.scoring import Labelled, score_of, summarise, tabulate
from workers.layers.networks.spec import NETWORKS, TrainingSettings
from workers.layers.networks.windows import Design, Windows, cut_windows
from workers.layers.simulation.road import Edge, Road
from workers.layers.simulation.run import simulate
from workers.layers.steps.step import Step
from workers.learning.dataset import Example

PAPER = Design(network="lstm", sensors="three", window_s=50 / 60, stride_s=1 / 6)
MOTION = simulate(Road(10, [Edge(3, 100), Edge(7, -100)])).motion


def step(time_s, direction="up", **more):
    return Step(time_s, time_s - 1, time_s + 1, direction, more.pop("mm", None), 0.9, **more)


def test_a_window_is_50_samples_about_its_label():
    windows = cut_windows(MOTION, PAPER)
    assert np.diff(windows.time_s) == pytest.approx(10 / 60)
    logged = np.transpose([MOTION.up_m_s2, MOTION.pitch_rate_rad_s])
    expected = (logged - np.median(logged, axis=0))[355 - 20 : 355 + 30]
    assert windows.take(np.array([36]))[0, :, :2] == pytest.approx(expected, abs=0.01)
    assert windows.classes[[10, 36, 84]].tolist() == [0, 1, 2]


def test_no_window_spans_two_runs():
    one, other = cut_windows(MOTION, PAPER), cut_windows(MOTION.block(0, 400), PAPER)
    both = Windows.joined([one, other]).take(slice(None))
    assert (both == np.concatenate([one.take(slice(None)), other.take(slice(None))])).all()


def test_batches_are_balanced():
    windows = cut_windows(MOTION, PAPER)
    course = course_of(windows, windows, TrainingSettings(batch_size=60))
    _, classes = course.draw_batch(np.random.default_rng(0))
    assert classes.bincount().tolist() == [20, 20, 20]


def test_scaling_maps_the_training_range_to_plus_and_minus_1():
    network = Classifier(PAPER)
    network.lowest, network.highest = torch.tensor([0.0, -4, 1]), torch.tensor([10.0, 4, 2])
    assert network.scaled(torch.tensor([0.0, 2, 2])).tolist() == [-1, 0.5, 1]


@pytest.mark.parametrize("name", NETWORKS)
def test_each_network_reads_the_whole_window(name):
    torch.manual_seed(0)
    windows = torch.rand(4, 50, 3, requires_grad=True)
    logits = Classifier(PAPER.model_copy(update={"network": name}))(windows)
    logits[0, 0].backward()
    assert logits.shape == (4, 3)
    assert windows.grad[0].abs().sum(dim=1).all()


def test_scores_by_hand():
    true = [Labelled(9, 11, "up"), Labelled(19, 21, "down"), Labelled(29, 31, "up")]
    found = [step(10), step(20), step(40), step(10.5)]
    classes, given = np.array([0, 0, 0, 0, 1, 1, 2, 2]), np.array([0, 0, 0, 1, 1, 1, 2, 0])
    scores = [score_of(Example(name="a", group="a", files={}), true, found, classes, given)]
    assert summarise(scores) == pytest.approx(
        {
            "event_precision": 1 / 4,
            "event_recall": 1 / 3,
            "event_f1": 2 / 7,
            "wrong_directions": 1,
            "window_accuracy_pct": 75,
            "window_precision": (3 / 4 + 2 / 3 + 1) / 3,
            "window_recall": (3 / 4 + 1 + 1 / 2) / 3,
            "window_f1": (3 / 4 + 4 / 5 + 2 / 3) / 3,
        }
    )
    assert tabulate(scores)[0].rows[2] == ["Down", "1", "0", "1", "1.000", "0.500", "0.667"]


PHYSICAL = [step(10, mm=50), step(20, mm=60), step(30, mm=30, doubt="Low.")]
LEARNT = [replace(each, found_by="model") for each in (step(10.2), step(30), step(40, "down"))]


def test_to_confirm_both_must_see_a_step():
    assert [(each.found_by, each.doubt) for each in combined(PHYSICAL, LEARNT, "confirm")] == [
        ("both", ""),
        ("physics", "The model does not see it."),
        ("both", "Low."),
        ("model", "Only the model sees it."),
    ]


def test_in_place_of_physics_the_model_decides_and_borrows_heights():
    steps = combined(PHYSICAL, LEARNT, "model")
    assert [(each.time_s, each.step_mm, each.doubt) for each in steps] == [
        (10, 50, ""),
        (30, None, ""),
        (40, None, ""),
    ]
