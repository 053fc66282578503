import json

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from roadqa.cli.analyse import analyse
from roadqa.cli.train import train
from tests.workers.texture.photo.pictures import framed, saved, specimen
from workers.contract import InputFile, ignore_progress
from workers.learning.dataset import Dataset, Example, Manifest
from workers.learning.model import pack_model, read_model
from workers.learning.training import load_model, train_model
from workers.learning.weights import WEIGHTS_NAME
from workers.refusals import Refusal
from workers.texture.photo.grid import on_grid, relative_light
from workers.texture.photo.pairs import read_pairs
from workers.texture.photo.simulation.specimens import simulated_dataset
from workers.texture.photo.spec import LEARNER
from workers.texture.surface.analysis import analyse_surface
from workers.texture.surface.height_map import HeightMap
from workers.texture.surface.settings import SurfaceSettings

BRIEF = {"epochs": 2, "batches": 2, "batch_size": 2}


@pytest.fixture
def dataset(tmp_path):
    return simulated_dataset(tmp_path / "data", range(6))


def test_training_learns_a_deeper_texture_and_analyse_uses_the_model(tmp_path):
    """The same photos, with every height doubled."""
    folder, out = tmp_path / "data", tmp_path / "own.rqmodel"
    for example in simulated_dataset(folder, range(20)).manifest.examples:
        pair = dict(np.load(folder / example.files["pair"]))
        np.savez(folder / example.files["pair"], **pair | {"heights_mm": 2 * pair["heights_mm"]})
    brief = ["--set", "epochs=2", "--set", "batches=25"]
    trained = CliRunner().invoke(train, ["photo", str(folder), "--out", str(out), *brief])
    assert "On 4 simulated examples" in trained.output
    evaluation = read_model(InputFile.at(out), "photo").card.evaluation
    assert set(evaluation.by_tag) == {"mix type", "mix size", "light"}
    assert {metric.key for metric in LEARNER.metrics} <= set(evaluation.overall)

    photo = saved(tmp_path, framed(specimen().photo)).path
    before, after = (
        json.loads(CliRunner().invoke(analyse, ["photo", str(photo), "--json", *model]).output)
        for model in ([], ["--model", str(out)])
    )
    assert after["values"]["mpd_mm"] / before["values"]["mpd_mm"] == pytest.approx(2, rel=0.3)
    assert after["bases"]["mtd_mm"] == "indicative"


def test_a_damaged_pair_is_left_out_and_named_in_the_card(tmp_path, dataset):
    (dataset.folder / "specimen-4.npz").write_bytes(b"PK\x03\x04 cut short")
    for example in dataset.manifest.examples[3:5]:
        example.group = "shared"
    card, _ = train_model(LEARNER, dataset, BRIEF, tmp_path / "work")
    assert any("specimen-4 was left out" in limit for limit in card.limits)


def test_a_starting_model_of_another_shape_is_refused(tmp_path, dataset):
    with pytest.raises(Refusal, match="start from nothing"):
        train_model(LEARNER, dataset, BRIEF | {"fusion": False}, tmp_path, load_model(LEARNER))


@pytest.mark.parametrize("fault", ["weights", "settings"])
def test_weights_that_do_not_fit_their_card_are_refused(tmp_path, fault):
    starter = load_model(LEARNER)
    card, files = starter.card, starter.files
    if fault == "weights":
        files = {WEIGHTS_NAME: files[WEIGHTS_NAME][:1000]}
    else:
        card = card.model_copy(update={"settings": card.settings | {"refinement": False}})
    (tmp_path / "model").write_bytes(pack_model(card, files))
    with pytest.raises(Refusal, match="weights are damaged"):
        load_model(LEARNER, InputFile.at(tmp_path / "model"))


def scanned(folder, name, heights_mm):
    """Off centre, 7° askew, a quarter turned, mirrored, and with coarser rows than columns."""
    askew = cv2.getRotationMatrix2D((300, 190), 7, 1)
    lines_mm = cv2.warpAffine(heights_mm, askew, (560, 400))[50:350, 90:510].T[::3]
    outcome = analyse_surface(HeightMap(lines_mm, 0.25, 0.75), SurfaceSettings(spike_factor=20))
    (folder / f"{name}.npz").write_bytes(outcome.artefacts["heights.npz"]())
    files = {"photo": "spot.jpg", "scan": f"{name}.npz"}
    return Example(name=name, group=name, files=files, facts={"width_mm": 143})


def test_a_scan_is_laid_over_its_photo_and_another_spots_is_left_out(tmp_path):
    saved(tmp_path, specimen().photo)
    examples = [
        scanned(tmp_path, "same", specimen().heights_mm),
        scanned(tmp_path, "other", specimen(seed=4).heights_mm),
    ]
    dataset = Dataset(tmp_path, Manifest(method="photo", name="Scans", examples=examples))
    (pair,), (cause,) = read_pairs(dataset, examples, ignore_progress)
    assert cause.startswith("other was left out. Its photo and scan could not be matched")
    true_mm = cv2.resize(specimen().heights_mm, (286, 204), interpolation=cv2.INTER_AREA)
    light = relative_light(on_grid(specimen().photo, 143 / 560))
    likeness, place = best_match(true_mm, pair.heights_mm)
    assert likeness > 0.9
    assert place == best_match(light, pair.light)[1]


def best_match(whole, part):
    middle = part[25:-25, 25:-25].astype(np.float32)
    return cv2.minMaxLoc(cv2.matchTemplate(whole, middle, cv2.TM_CCOEFF_NORMED))[1::2]
