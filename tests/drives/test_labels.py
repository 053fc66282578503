import hashlib

import pytest

from roadqa.drives.examples import candidates
from roadqa.drives.segments import without
from roadqa.results.editing import edit_tests, retract_tests
from roadqa.results.stretches import stretch_rows
from roadqa.results.surfaces import MixStretch
from tests.drives import roads
from tests.fixtures.people import api_as, signed_in
from workers.acoustics.classifier.labels import labels_of


def test_a_new_label_replaces_what_it_covers_and_all_survive_a_new_offset(driver, site):
    drive, old, snow = driver.send(roads.pair()), driver.add_class("Old"), driver.add_class("Snow")
    driver.label(drive, old, start_s=0, end_s=30)
    driver.label(drive, snow, start_s=10, end_s=12)
    driver.label(drive, None, start_s=20, end_s=1e6)
    expected = [(0, 10, "Old"), (10, 12, "Snow"), (12, 20, "Old")]
    assert driver.spans(drive) == expected
    assert driver.spans(driver.rerun(drive, offset_s=2, segment_m=50)) == expected
    for faulty in ({}, {"section": 9}, {"start_s": 5, "end_s": 4}, {"section": 1, "group": 1}):
        assert driver.label(drive, snow, **faulty).status_code == 400
    assert driver.label(drive, snow + 99, section=1).status_code == 400


def test_a_group_is_labelled_wherever_it_recurs(driver):
    which = (0, ("Snow", "Concrete", "Snow"), 300)
    drive = driver.send({"a.wav": roads.sound(*which)}, speed_kmh=85)
    driver.label(drive, driver.add_class("Snow"), group=1)
    ends_s = roads.driven(*which).time_at([0, 300, 600, 900])
    assert [end for span in driver.spans(drive) for end in span[:2]] == pytest.approx(ends_s, abs=1)


def test_mixes_label_all_but_joints_and_what_a_person_said(driver, project, site, monkeypatch):
    drive = driver.send(roads.pair())
    assert driver.post(f"{drive.pk}/labels/mixes/").json()["error"]["code"] == "no_mixes"
    old, new = (project.mixes.create(name=name) for name in ("AC 14", "SMA 11"))
    laid = [MixStretch(0, 600, old.pk), MixStretch(600, 2000, new.pk)]
    monkeypatch.setattr("roadqa.results.surfaces._MIX_SOURCES", [lambda *lane: laid])
    driver.label(drive, driver.add_class("Patch"), start_s=0, end_s=2)
    driver.post(f"{drive.pk}/labels/mixes/")
    patch, first, second = driver.spans(drive)
    assert (patch, first[0], first[2], second[2]) == ((0, 2, "Patch"), 2, "AC 14", "SMA 11")
    assert 0.3 < (joint_s := roads.driven().time_at(500)) - first[1] < 1.5
    assert 0.3 < second[0] - joint_s < 1.5
    assert stretch_rows(project, "surface_label")["value"].n_unique() == 3
    edit_tests(project, drive.tests.all(), driver.user, mix=new)
    driver.post(f"{drive.pk}/labels/mixes/")
    assert [name for *_, name in driver.spans(drive)] == ["Patch", "SMA 11"]


def test_training_gets_neither_spoilt_sound_nor_a_retracted_drive(driver, project, site):
    files = roads.pair()
    sound = bytearray(files["drive 0.wav"])
    start = sound.index(b"data") + 8 + 10 * 32_000
    sound[start : start + 32_000] = b"\xff\x7f\xff\x7f\x00\x80\x00\x80" * 4000
    drive = driver.send(files | {"drive 0.wav": bytes(sound)}, tyre="Winter", microphones="Rear")
    assert not list(candidates([project]))
    driver.label(drive, driver.add_class("Old"), start_s=0, end_s=20)
    (candidate,) = candidates([project])
    labels = labels_of(candidate.example)
    assert (labels.tyre, labels.microphones) == ("Winter", {"Rear": 0})
    assert 8.5 < labels.stretches[0].end_s <= 10
    assert 11 <= labels.stretches[-1].start_s < 12.5
    assert candidate.files["audio"].read_bytes() == sound
    retract_tests(project, drive.tests.all(), driver.user, "Wrong tyre")
    assert not list(candidates([project]))


def test_classes_have_presets_sound_ranges_and_names_that_stay_theirs(driver, manager):
    presets = {it["name"]: it for it in driver.post("classes/presets/").json()}
    assert (presets["Ice"]["friction_low"], presets["Ice"]["friction_high"]) == (0.10, 0.15)
    assert presets["Ice"]["friction_basis"] == "indicative"
    one = f"classes/{presets['Ice']['id']}/"
    assert api_as(manager).patch(driver.address + one, {"name": "Black ice"}).status_code == 200
    faulty = ({"name": "ice"}, {"name": "Unknown"}, {"name": "A", "colour": "red"})
    for fields in (*faulty, {"name": "A", "friction_low": 0.5, "friction_high": 0.4}):
        assert driver.post("classes/", **fields).status_code == 400
    assert "0.10 to 0.15" in signed_in(manager).get(f"{driver.pages}classes/").text
    driver.label(driver.send({"a.wav": roads.sound(0)}), presets["Ice"]["id"], section=1)
    assert api_as(manager).delete(driver.address + one).json()["error"]["code"] == "in_use"


def test_holes_at_and_over_the_ends_of_a_span():
    assert without((2, 9), [(0, 1), (1.5, 3), (4, 5), (8, 12)]) == [(3, 4), (5, 8)]
    assert without((2, 3), [(0, 5)]) == []


def test_training_gets_the_sound_though_a_track_is_the_larger_file(driver, site):
    files = roads.pair()
    sound, track = files.values()
    files["drive 0.gpx"] = track + b"\n" * len(sound)
    drive = driver.send(files).drive
    assert drive.recording_sha256 == hashlib.sha256(sound).hexdigest()
