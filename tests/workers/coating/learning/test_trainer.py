import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from workers.coating.learning import network, trees
from workers.coating.learning.spec import LEARNER
from workers.coating.simulation.datasets import simulated_dataset
from workers.coating.simulation.render import render
from workers.coating.simulation.scene import Scene
from workers.coating.surface import segment
from workers.coating.surface.design import Design, NetworkShape
from workers.coating.surface.unet import UNet
from workers.coating.tray import tray_of
from workers.contract import InputFile
from workers.learning.dataset import Dataset
from workers.learning.model import pack_model
from workers.learning.training import load_model, train_model
from workers.refusals import CannotAnalyse, CannotRead

SCENE = Scene(7100, lights=3, stones=3, stone_px=64, width_px=320, height_px=240)
BRIEF = {"epochs": 1, "batches": 2}


class Stopped(Exception):
    pass


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """Strokes cover a fifth of each tray."""
    scenes = (replace(SCENE, seed=SCENE.seed + number) for number in range(4))
    dataset = simulated_dataset(tmp_path_factory.mktemp("trays"), scenes)
    repaint(dataset, lambda labels: labels * (np.arange(240) % 20 < 4)[:, None])
    return dataset


def repaint(dataset, change):
    for example in dataset.manifest.examples:
        path = dataset.folder / example.files["labels"]
        Image.fromarray(change(np.asarray(Image.open(path)))).save(path)


def copy_of(dataset, folder):
    return Dataset.open(shutil.copytree(dataset.folder, folder / "copy"))


def loaded(packed, folder):
    (folder / "model.rqmodel").write_bytes(packed)
    return load_model(LEARNER, InputFile.at(folder / "model.rqmodel"))


def trained(dataset, folder, **settings):
    return loaded(train_model(LEARNER, dataset, settings, folder)[1], folder)


@pytest.fixture(scope="module")
def boosted(dataset, tmp_path_factory):
    return trained(dataset, tmp_path_factory.mktemp("trees"))


@pytest.fixture
def few_trees(monkeypatch):
    monkeypatch.setitem(trees.GROWTHS, "paper", replace(trees.GROWTHS["paper"], trees=15))
    monkeypatch.setitem(trees.RANGES, "trees", (2, 4))


def assert_beats_the_baseline(model):
    figures = model.card.evaluation.overall
    assert figures["pixel_accuracy_pct"] > figures["baseline_accuracy_pct"] + 15
    assert figures["class_mae"] < figures["baseline_mae"] / 2


def test_strokes_train_xgboost_which_is_evaluated_in_the_papers_terms(boosted):
    assert_beats_the_baseline(boosted)
    assert {metric.key for metric in LEARNER.metrics} <= set(boosted.card.evaluation.overall)
    titles = [table.title for table in boosted.card.all_tables]
    assert titles == ["Confusion matrix", "Single-class baselines", "Grades"]
    assert sorted(boosted.files) == ["design.json", "trees.ubj"]


@pytest.mark.parametrize(
    "chosen",
    [{"segmenter": "thresholds"}, {"form": "paper"}, {"segmenter": "unet", **BRIEF}],
    ids=["thresholds", "paper's features", "starter, fine-tuned"],
)
@pytest.mark.usefixtures("few_trees")
def test_the_other_segmenters_learn_too(dataset, tmp_path, chosen):
    assert_beats_the_baseline(trained(dataset, tmp_path, **chosen))


def test_the_papers_network_regresses_one_map(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(network, "PAPER_SHAPE", NetworkShape(depth=2, filters=4))
    model = trained(dataset, tmp_path, segmenter="unet", form="paper", epochs=3, batches=6)
    assert model.card.curve[-1].training_loss < model.card.curve[0].training_loss
    assert not model.card.started_from


@pytest.mark.parametrize(("kernel", "pooling"), [(2, 4), (5, 3), (6, 2)])
def test_any_searched_shape_keeps_a_tiles_size(kernel, pooling):
    shape = NetworkShape(depth=5, filters=2, kernel=kernel, pooling=pooling)
    answer = UNet(Design(segmenter="unet", form="paper", shape=shape))(torch.zeros(1, 3, 37, 50))
    assert answer.shape == (1, 1, 37, 50)


def test_a_bayesian_search_lists_its_trials(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(network, "RANGES", network.RANGES | {"depth": (2, 2), "filters": (2, 3)})
    (table,) = trained(
        dataset, tmp_path, segmenter="unet", search_trials=3, epochs=1, batches=1
    ).card.tables
    losses = [float(row[-1]) for row in table.rows]
    assert (table.title, len(losses), losses) == ("Bayesian search", 3, sorted(losses))


@pytest.mark.usefixtures("few_trees")
def test_a_stopped_search_goes_on_from_its_finished_trials(dataset, tmp_path, monkeypatch):
    settings, grown, grow = {"search_trials": 3, "pixels": 500}, [], trees.grow

    def counted(design, growth, *rest):
        grown.append(growth)
        if len(grown) == 3:
            raise Stopped
        return grow(design, growth, *rest)

    monkeypatch.setattr(trees, "grow", counted)
    with pytest.raises(Stopped):
        train_model(LEARNER, dataset, settings, tmp_path)
    card, _ = train_model(LEARNER, dataset, settings, tmp_path)
    assert len(grown) == 5
    assert grown[3] == grown[2]
    assert grown[4] == grown[[0, 1, 3][int(card.tables[0].rows[0][0]) - 1]]


def test_a_model_of_lit_trays_refuses_one_photo(boosted):
    with pytest.raises(CannotAnalyse, match="one photo per light"):
        segment(tray_of(render(replace(SCENE, lights=1)).frames), model=boosted)


def test_bare_and_coated_strokes_give_coverage_alone(dataset, tmp_path):
    two_classes = copy_of(dataset, tmp_path)
    repaint(two_classes, lambda labels: np.where(labels > 1, np.uint8(4), labels))
    model = trained(two_classes, tmp_path)
    assert "Paint both" in segment(tray_of(render(SCENE).frames), model=model).why_not
    assert "grade_mae" not in model.card.evaluation.overall


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda labels: np.minimum(labels, 1), "two classes"),
        (lambda labels: labels * 0, "two classes"),
        (lambda labels: labels * 60, "Labels run from 1"),
        (lambda labels: labels.T, "shape"),
        (lambda labels: np.dstack([labels] * 3), "grey or palette"),
    ],
)
def test_labels_that_teach_nothing_are_refused(dataset, tmp_path, change, cause):
    faulty = copy_of(dataset, tmp_path)
    repaint(faulty, change)
    with pytest.raises((CannotAnalyse, CannotRead), match=cause):
        trained(faulty, tmp_path)


@pytest.mark.parametrize(
    "damage",
    [
        {"trees.ubj": b"{not trees"},
        {"trees.ubj": b""},
        {"design.json": b"{}"},
        {"design.json": b'{"segmenter": "xgboost", "form": "paper"}'},
        {"design.json": b'{"segmenter": "unet"}'},
    ],
)
def test_a_damaged_model_is_refused(boosted, tmp_path, damage):
    with pytest.raises(CannotRead, match="damaged"):
        loaded(pack_model(boosted.card, boosted.files | damage), tmp_path)
