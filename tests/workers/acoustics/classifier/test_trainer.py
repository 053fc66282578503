import shutil

import numpy as np
import pytest
import soundfile

from tests.workers.acoustics.classifier.models import by_second, listened, trained
from tests.workers.acoustics.classifier.simulated import NAMES, drive_over, heard, save_drives
from workers.acoustics.classifier.folders import read_folders
from workers.acoustics.classifier.labels import labels_of
from workers.acoustics.classifier.pieces import pieces_of
from workers.acoustics.classifier.spec import LEARNER
from workers.acoustics.simulation import TYRES, Speeds, steady_speed
from workers.contract import ignore_progress
from workers.learning.dataset import Dataset
from workers.learning.training import evaluate
from workers.refusals import Refusal


def write(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, 16_000, "FLOAT", format="WAV")


def sound(surface, seconds, seed=0, **more):
    return heard(drive_over([surface], steady_speed(72), 20 * seconds, seed=seed, **more))


def test_one_drive_is_tested_by_microphone_beside_loudness(model):
    evaluation = model.card.evaluation
    assert list(evaluation.by_tag["microphone"]) == ["front", "rear"]
    assert evaluation.overall["accuracy_pct"] == 100
    assert evaluation.overall["baseline_pct"] > 60
    confusion, beside, *each_microphone = evaluation.tables
    assert confusion.columns == ["Labelled", *NAMES, "unknown", "Recall"]
    # A fifth of 15 s, on two microphones.
    assert confusion.rows[1] == ["Porous asphalt", "0", "6", "0", "0", "100.0 %"]
    assert [row[:2] for row in beside.rows] == [["front", "100.0 %"], ["rear", "100.0 %"]]
    assert len(each_microphone) == 2
    assert "simulated" in model.card.limits[0]
    assert "road sections" in model.card.limits[1]


def test_a_class_that_was_never_learnt_counts_as_wrong(model, tmp_path):
    drive = drive_over(["Dense asphalt", "Snow"], steady_speed(72), 80, seed=4)
    dataset = Dataset.open(save_drives(tmp_path, [drive]))
    evaluation = evaluate(LEARNER, model, dataset, dataset.manifest.examples)
    assert (evaluation.overall["accuracy_pct"], evaluation.overall["unknown_pct"]) == (50, 50)
    assert evaluation.tables[0].rows[1] == ["Snow", "0", "0", "4", "0.0 %"]


def test_a_learnt_drive_is_no_evidence_later(model, one_drive):
    dataset = Dataset.open(one_drive)
    with pytest.raises(Refusal, match="has learnt from all"):
        evaluate(LEARNER, model, dataset, dataset.manifest.examples)


def test_surface_and_tyre_from_folders_and_a_starting_model(model, tmp_path):
    kinds = [(surface, tyre) for surface in ("Snow", "Concrete") for tyre in TYRES]
    for surface, tyre in kinds:
        write(tmp_path / "set" / surface / tyre / "a.wav", sound(surface, 10, tyre=TYRES[tyre]))
    settings = {"classes": "surface_and_tyre", "epochs": 3}
    both = trained(tmp_path / "set", tmp_path / "model.rqmodel", model, **settings)
    for surface, tyre in kinds:
        [verdict] = by_second(both, sound(surface, 1, seed=5, tyre=TYRES[tyre]), 16_000)
        assert (verdict.surface, verdict.tyre) == (surface, tyre)


def test_the_papers_network_learns_and_listens(tmp_path):
    for surface in ("Snow", "Wet asphalt"):
        write(tmp_path / "set" / surface / "a.wav", sound(surface, 4))
    settings = {"network": "paper", "epochs": 1, "batches": 24, "batch_size": 4}
    model = trained(tmp_path / "set", tmp_path / "model.rqmodel", **settings)
    assert model.card.evaluation.overall["accuracy_pct"] == 100
    listener = listened(model, sound("Snow", 0.5, seed=3), 16_000)
    assert listener.window_probabilities().shape == (46, 2)
    assert listener.verdicts([(0, 0.5)])[0].surface == "Snow"


def test_folders_as_people_keep_them(tmp_path):
    write(tmp_path / "Béton" / "A.WAV", sound("Snow", 1))
    write(tmp_path / "Béton" / "winter" / "b.wav", sound("Snow", 2))
    shutil.copy(tmp_path / "Béton" / "A.WAV", tmp_path / "Béton" / "copy of A.wav")
    for junk in ("notes.txt", "Béton/._A.WAV", "Béton/track.gpx", "Béton/Thumbs.db"):
        (tmp_path / junk).write_text("junk")
    found = [labels_of(each) for each in read_folders(tmp_path).manifest.examples]
    assert [(each.stretches[0].surface, each.stretches[0].end_s, each.tyre) for each in found] == [
        ("Béton", 1, ""),
        ("Béton", 2, "winter"),
    ]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda b: write(b, np.zeros(80_000)), "“b” has no sound"),
        (lambda b: b.write_bytes(b""), "b/1.wav is empty"),
        (lambda b: b.write_text("words"), "b/1.wav is not a sound recording"),
        (lambda b: shutil.copy(b.parents[1] / "a" / "1.wav", b), "under two surfaces"),
        (lambda b: None, "these labels name 1"),
        (lambda b: shutil.rmtree(b.parents[1] / "a"), "0 recordings"),
    ],
)
def test_a_folder_that_cannot_train_is_refused_with_its_cause(tmp_path, spoil, cause):
    write(tmp_path / "set" / "a" / "1.wav", sound("Snow", 5))
    (tmp_path / "set" / "b").mkdir()
    spoil(tmp_path / "set" / "b" / "1.wav")
    with pytest.raises(Refusal, match=cause):
        trained(tmp_path / "set", tmp_path / "model.rqmodel")


def test_pieces_are_the_labelled_samples_and_are_thinned_evenly(tmp_path):
    write(tmp_path / "a" / "1.wav", np.arange(60 * 16_000) / 16_000)
    dataset = read_folders(tmp_path)
    pieces = list(pieces_of(dataset, dataset.manifest.examples, False, ignore_progress, 3))
    assert [(each.samples[0], len(each.samples)) for each in pieces] == [
        (start_s, 16_000) for start_s in (0, 20, 40)
    ]


def test_labels_beyond_the_recording_are_refused(tmp_path):
    save_drives(tmp_path, [drive_over(NAMES, steady_speed(72), 100)], microphones={"rear": 1})
    with pytest.raises(Refusal, match="a time or a channel that is not in its recording"):
        trained(tmp_path, tmp_path / "model.rqmodel")


def test_a_stop_is_not_learnt_as_the_surface_that_it_was_made_on(tmp_path):
    speeds = Speeds([0, 2.5, 3, 7, 7.5], [72, 72, 0, 0, 72])
    dataset = Dataset.open(save_drives(tmp_path, [drive_over(NAMES[:1], speeds, 110)]))
    pieces = pieces_of(dataset, dataset.manifest.examples, False, ignore_progress)
    assert [round(each.start_s) for each in pieces] == [0, 1, 2, 7, 8, 9]
