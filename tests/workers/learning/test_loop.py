from dataclasses import replace

import pytest
import torch
from torch import nn

from workers.contract import Settings, ignore_progress
from workers.learning import loop
from workers.learning.checkpoint import CHECKPOINT_NAME
from workers.learning.dataset import Dataset, Example, Manifest
from workers.learning.learner import Task
from workers.learning.loop import Course, fit
from workers.learning.split import Split
from workers.refusals import Refusal


class Knobs(Settings):
    knob: int = 0


class Cancelled(Exception):
    pass


def draw_batch(rng):
    inputs = torch.from_numpy(rng.normal(size=(16, 1))).float()
    return inputs, 3 * inputs


COURSE = Course(
    draw_batch,
    validation_batches=lambda: [(torch.ones(1, 1), torch.full((1, 1), 3.0))],
    loss=lambda network, batch: (network(batch[0]).float() - batch[1]).square().mean(),
    epochs=4,
    batches=20,
    learning_rate=0.2,
    weight_decay=0,
)


@pytest.fixture
def task(tmp_path):
    (tmp_path / "readings").write_text("1")
    examples = [Example(name="a", group="a", files={"readings": "readings"})]
    dataset = Dataset(tmp_path, Manifest(method="line", name="Line", examples=examples))
    split = Split(examples, [], [])
    return Task(dataset, split, Knobs(), None, tmp_path, ignore_progress, lambda curve: None)


def line():
    network = nn.Linear(1, 1, bias=False)
    nn.init.zeros_(network.weight)
    return network


def noisy_network():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(1, 8), nn.BatchNorm1d(8), nn.Dropout(0.2), nn.Linear(8, 1))


def cancel_in_third_epoch(network, task):
    def progress(share):
        if share > 0.6:
            raise Cancelled

    with pytest.raises(Cancelled):
        fit(network, COURSE, replace(task, progress=progress))


def first_share(task):
    shares = []
    fit(line(), COURSE, replace(task, progress=shares.append))
    return shares[0]


def test_it_learns_a_slope(task):
    curve, _ = fit(network := line(), COURSE, task)
    assert network.weight.item() == pytest.approx(3, abs=0.1)
    assert [(epoch.number, epoch.of) for epoch in curve] == [(1, 4), (2, 4), (3, 4), (4, 4)]


def test_a_resumed_run_ends_exactly_as_an_unbroken_one(task):
    unbroken_curve, _ = fit(unbroken := noisy_network(), COURSE, task)
    (task.work_folder / CHECKPOINT_NAME).unlink()
    cancel_in_third_epoch(noisy_network(), task)
    curve, _ = fit(resumed := noisy_network(), COURSE, task)
    assert [each.training_loss for each in curve] == [each.training_loss for each in unbroken_curve]
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize(("first", "second"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_run_passes_between_workers_with_and_without_a_gpu(task, monkeypatch, first, second):
    monkeypatch.setattr(loop, "best_device", lambda: torch.device(first))
    cancel_in_third_epoch(line(), task)
    monkeypatch.setattr(loop, "best_device", lambda: torch.device(second))
    shares = []
    _, device = fit(network := line(), COURSE, replace(task, progress=shares.append))
    assert shares[0] == 41 / 80
    assert device.startswith("CPU") == (second == "cpu")
    assert network.weight.item() == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize("change", ["nothing", "settings", "data", "checkpoint", "one bit"])
def test_only_a_sound_checkpoint_of_the_same_run_is_resumed(task, change):
    cancel_in_third_epoch(line(), task)
    if change == "settings":
        task = replace(task, settings=Knobs(knob=1))
    elif change == "one bit":
        content = (task.work_folder / CHECKPOINT_NAME).read_bytes()
        flipped = content.replace(b'"number":1', b'"number":3')
        (task.work_folder / CHECKPOINT_NAME).write_bytes(flipped)
    elif change != "nothing":
        (task.work_folder / ("readings" if change == "data" else CHECKPOINT_NAME)).write_text("2")
    assert first_share(task) == (41 if change == "nothing" else 1) / 80


def test_the_best_epoch_is_kept(task):
    """The slope passes the validation's 1 on its way to 3."""
    validation = [(torch.ones(1, 1), torch.ones(1, 1))]
    course = replace(COURSE, validation_batches=lambda: validation, learning_rate=0.06)
    curve, _ = fit(network := line(), course, task)
    assert curve[-1].validation_loss > 0.5
    assert network.weight.item() == pytest.approx(1, abs=0.3)


def test_a_time_limit_ends_the_run_after_one_epoch_at_least(task):
    curve, _ = fit(line(), replace(COURSE, seconds=1e-9), task)
    assert [(epoch.number, epoch.of) for epoch in curve] == [(1, 1)]


def test_a_loss_that_is_no_number_is_refused(task):
    course = replace(COURSE, loss=lambda network, batch: network(batch[0]).sum() * torch.nan)
    with pytest.raises(Refusal, match="learning rate"):
        fit(line(), course, task)
