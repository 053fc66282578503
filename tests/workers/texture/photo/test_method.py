import io
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.outside_data import outside
from tests.workers.texture.photo.pictures import blurred, exposed, framed, saved, specimen
from workers.contract import Basis, InputFile
from workers.formats.photos import read_photo
from workers.learning.training import load_model
from workers.methods import recognise
from workers.refusals import NeedsAnswer, Refusal
from workers.texture.mpd import segments_of_lines
from workers.texture.photo.spec import LEARNER, SPEC

RANDOM = np.random.default_rng(0)


def analysed(folder, photo, **settings):
    return SPEC.run([saved(folder, photo)], settings)


def mtd_mm(folder, photo, **settings):
    return analysed(folder, photo, **settings).values["mtd_mm"]


def refusal_of(file, **settings):
    with pytest.raises(Refusal) as raised:
        SPEC.run([file], settings)
    assert file.name in raised.value.message
    return raised.value


@pytest.mark.parametrize(
    ("mix", "stone_mm"), [("dense", 8), ("sma", 10), ("open-graded", 12), ("chipseal", 14)]
)
def test_the_starter_finds_the_depth_of_a_simulated_specimen(tmp_path, mix, stone_mm):
    made = specimen(3, mix, stone_mm)
    true_mm = segments_of_lines(made.heights_mm[::8].astype(float), made.mm_per_px, 6).mpd_mm
    found = mtd_mm(tmp_path, framed(made.photo))
    assert found == pytest.approx(0.2 + 0.8 * true_mm, rel=0.3)


def test_every_value_is_indicative_and_the_heights_follow_the_stones(tmp_path):
    outcome = analysed(tmp_path, framed(specimen().photo))
    assert {"mpd_mm", "mtd_mm", "mtd_volume_mm", "f8"} <= set(outcome.values)
    assert {outcome.basis_of(name) for name in outcome.values} == {Basis.INDICATIVE}
    assert Image.open(io.BytesIO(outcome.artefacts["orthophoto.jpg"]())).size == (264, 184)
    found_mm = np.load(io.BytesIO(outcome.artefacts["heights.npz"]()))["heights_mm"]
    true_mm = specimen().heights_mm[16:-16:2, 16:-16:2]
    assert np.corrcoef(found_mm.ravel(), true_mm.ravel())[0, 1] > 0.7


def test_the_frame_and_the_width_give_one_scale(tmp_path):
    photo = specimen().photo
    by_frame = analysed(tmp_path, framed(photo), width_mm=900)
    assert [notice.code for notice in by_frame.warnings] == ["width_ignored"]
    assert by_frame.values["mtd_mm"] == pytest.approx(mtd_mm(tmp_path, photo, width_mm=140), 0.08)


def test_a_frame_printed_small_shows_a_smaller_area(tmp_path):
    outcome = analysed(tmp_path, framed(specimen().photo), scale_bar_mm=180)
    assert "119 × 83 mm" in outcome.notes["mpd_mm"]


@pytest.mark.parametrize("name", ["01", "03", "05", "07", "09"])
def test_a_real_photo_keeps_its_depth_when_turned_or_exposed_differently(tmp_path, name):
    photo = read_photo(InputFile.at(outside(f"pavement-photos/phone/{name}.jpg")))
    first_mm = mtd_mm(tmp_path, photo, width_mm=200)
    turned_mm = mtd_mm(tmp_path, np.rot90(photo), width_mm=200 * photo.shape[0] / photo.shape[1])
    exposed_mm = [mtd_mm(tmp_path, exposed(photo, stops), width_mm=200) for stops in (-1, 1)]
    assert [turned_mm, *exposed_mm] == pytest.approx([first_mm] * 3, rel=0.1)
    for smeared in (blurred(photo, 4), cv2.blur(photo, (25, 1))):
        assert refusal_of(saved(tmp_path, smeared), width_mm=200).code == "blurred"


def test_a_photo_with_no_scale_asks_for_its_width(tmp_path):
    refusal = refusal_of(saved(tmp_path, specimen().photo))
    assert isinstance(refusal, NeedsAnswer)
    assert refusal.setting == "width_mm"


@pytest.mark.parametrize(
    ("code", "picture", "width_mm"),
    [
        ("blurred", lambda photo: blurred(photo, 3), 140),
        ("blurred", lambda photo: blurred(framed(photo), 2.5), None),
        ("blurred", lambda photo: blurred(framed(photo), 14), None),
        ("too_coarse", lambda photo: photo, 800),
        ("too_small", lambda photo: photo, 14),
        ("window_cut_off", lambda photo: framed(photo)[:, :760], None),
        ("not_pavement", lambda photo: framed(np.full_like(photo, 230)), None),
        ("not_pavement", lambda photo: np.full_like(photo, 90), 140),
        ("not_pavement", lambda photo: photo[:1, :1], 140),
        ("not_pavement", lambda photo: RANDOM.integers(0, 256, photo.shape, np.uint8), 140),
        ("not_pavement", lambda photo: np.tile(photo[:40, :40], (10, 14, 1)), 140),
    ],
)
def test_a_photo_that_cannot_be_judged_gets_no_number(tmp_path, code, picture, width_mm):
    assert refusal_of(saved(tmp_path, picture(specimen().photo)), width_mm=width_mm).code == code


@pytest.mark.parametrize(
    "path",
    [
        "exif/DSCN0010.jpg",
        "exif/landscape_6.jpg",
        "stereo/rocks/view1.png",
        "stones/blue/tray.jpg",
        "stones/green/002.jpg",
        "stones/multi-light/statue/image34.jpg",
    ],
)
def test_a_real_photo_of_something_else_gets_no_number_even_in_grey(tmp_path, path):
    file = InputFile.at(outside(path))
    assert refusal_of(file, width_mm=300).code == "not_pavement"
    grey = saved(tmp_path, read_photo(file, 1200, grey=True))
    assert refusal_of(grey, width_mm=300).code in {"not_pavement", "blurred"}


def test_one_photo_is_recognised_with_its_place():
    look = recognise([InputFile.at(outside("exif/DSCN0010.jpg"))])
    assert look.method == "photo"
    assert look.facts["latitude"] == pytest.approx(43.467448)


def test_the_spec_and_the_recogniser_import_no_torch():
    modules = "sys, workers.texture.photo.spec, workers.texture.photo.recognition"
    subprocess.run(
        [sys.executable, "-c", f"import {modules}; sys.exit('torch' in sys.modules)"], check=True
    )


def test_the_starter_is_small_and_says_that_it_is_simulated():
    assert LEARNER.starter.stat().st_size <= 5_000_000
    assert load_model(LEARNER).card.data.simulated
