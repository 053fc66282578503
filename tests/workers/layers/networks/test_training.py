import subprocess
import sys
from dataclasses import replace
from itertools import islice

import pytest

from workers.contract import InputFile
from workers.layers.networks.examples import read_example
from workers.layers.networks.scoring import labelled_steps
from workers.layers.networks.spec import LEARNER, example_facts
from workers.layers.networks.trainer import check
from workers.layers.simulation.dataset import paper_runs, write_dataset
from workers.layers.simulation.logger import csv_text
from workers.layers.simulation.road import Edge, Hump, Road
from workers.layers.simulation.robot import Robot
from workers.layers.simulation.run import simulate
from workers.layers.spec import SPEC
from workers.learning.dataset import Dataset
from workers.learning.split import Split
from workers.learning.training import load_model, open_dataset, train_model
from workers.refusals import Refusal

LANE = Road(24, [Edge(5, 70, 0.5), Hump(11, 60, 1), Edge(17, -150, 0.3)])
QUICK = {"network": "cnn_lstm", "epochs": 1, "stride_s": 1}


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("runs"), "Runs", islice(paper_runs(), 18, 34))


def lane_log(folder, name="lane.csv", road=LANE, labels=False, **robot):
    path = folder / name
    path.write_text(csv_text(simulate(road, Robot(**robot), 0.7), speed=True, labels=labels))
    return InputFile.at(path)


def saved(folder, packed):
    (folder / "trained.rqmodel").write_bytes(packed)
    return load_model(LEARNER, InputFile.at(folder / "trained.rqmodel"))


def test_a_network_learns_the_steps_of_runs_it_has_not_seen(dataset, tmp_path):
    settings = {"network": "cnn_lstm", "sensors": "all", "window_s": 2, "epochs": 6}
    card, packed = train_model(LEARNER, dataset, settings, tmp_path)
    assert card.evaluation.overall["event_recall"] == 1
    # Calling every window "not changed" would score about 0.3.
    assert card.evaluation.overall["window_f1"] > 0.6
    assert card.data.groups == {"training": 11, "validation": 2, "test": 3}
    assert card.evaluation.tables[0].title == "Confusion matrix"
    with pytest.raises(Refusal, match="no distance sensor"):
        SPEC.run([lane_log(tmp_path, tof_ahead_m=None)], model=saved(tmp_path, packed))


def test_one_run_compares_all_twelve(dataset, tmp_path):
    examples = dataset.manifest.examples
    split = Split(examples[:2], examples[2:3], examples[3:4])
    card, _ = train_model(LEARNER, dataset, QUICK | {"compare": True}, tmp_path, split=split)
    [table] = card.tables
    names = [row[0] for row in table.rows]
    assert len(set(names)) == 12
    assert f"{card.architecture} (kept)" in names
    assert "50 samples (0.833 s) at a stride of 60" in table.note


def test_training_stops_early(dataset, tmp_path):
    settings = QUICK | {"epochs": 200, "patience": 2, "learning_rate": 0.05}
    card, _ = train_model(LEARNER, dataset, settings, tmp_path)
    losses = [epoch.validation_loss for epoch in card.curve]
    assert losses.index(min(losses)) == len(losses) - 3 < 100


def test_training_goes_on_from_a_model(dataset, tmp_path):
    starter = load_model(LEARNER)
    card, _ = train_model(LEARNER, dataset, QUICK, tmp_path, start=starter)
    assert (card.architecture, card.started_from) == (starter.card.architecture, starter.sha256)


def test_spans_take_the_place_of_the_label_column(dataset):
    example = dataset.manifest.examples[0]
    for spans in ([(1, 2, "down"), (4, 5, "up")], []):
        marked = example.model_copy(update={"facts": example_facts({"wheelbase_m": 1}, spans)})
        steps = labelled_steps(read_example(dataset, marked))
        assert [(round(start), round(end), way) for start, end, way in steps] == spans


def test_a_plain_folder_of_labelled_logs_is_a_data_set(tmp_path):
    lane_log(tmp_path, "a.CSV", labels=True)
    lane_log(tmp_path, "b.csv")
    folder = open_dataset(LEARNER, tmp_path)
    labelled, bare = folder.manifest.examples
    assert [each.direction for each in labelled_steps(read_example(folder, labelled))] == [
        "up",
        "down",
    ]
    with pytest.raises(Refusal, match=r"b\.csv has no labels"):
        read_example(folder, bare)


def test_steps_both_ways_are_needed(dataset, tmp_path):
    only_up = dataset.manifest.model_copy(update={"examples": dataset.manifest.examples[::2]})
    with pytest.raises(Refusal, match="No step down is labelled"):
        train_model(LEARNER, Dataset(dataset.folder, only_up), QUICK, tmp_path)


@pytest.mark.parametrize("detector", ["auto", "confirm", "model"])
def test_the_starter_tells_steps_from_a_hump_and_is_indicative(tmp_path, detector):
    outcome = SPEC.run([lane_log(tmp_path)], {"detector": detector}, model=load_model(LEARNER))
    found = [(row["direction"], row["found_by"]) for row in outcome.rows]
    assert found == [("up", "both"), ("down", "both")]
    assert outcome.basis_of("event_count") == "indicative"


def test_the_starter_is_small_and_simulated():
    assert LEARNER.starter.stat().st_size <= 5_000_000
    assert load_model(LEARNER).card.data.simulated


def test_weights_of_another_network_are_refused():
    starter = load_model(LEARNER)
    design = b'{"network": "conv_lstm", "sensors": "three", "window_s": 1, "stride_s": 1}'

    for spoilt in (design, b"{}"):
        with pytest.raises(Refusal, match="damaged"):
            check(replace(starter, files=starter.files | {"design.json": spoilt}))


def test_a_plain_survey_never_imports_torch(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "roadqa", "analyse", "survey"]
    done = subprocess.run([*command, lane_log(tmp_path).path], capture_output=True, check=True)
    assert b"workers.layers.steps.detector" in done.stderr
    assert b" torch" not in done.stderr
