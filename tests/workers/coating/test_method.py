import csv
import io

import cv2
import numpy as np
import pytest
from PIL import Image

from roadqa.cli.summary import summary_text
from tests.outside_data import outside
from tests.workers.coating.photos import plain, real, rendered, saved
from tests.workers.texture.photo.pictures import framed, specimen
from workers.coating.figures import measure
from workers.coating.spec import SPEC, CoatingSettings
from workers.coating.tray import read_bare_reference, read_tray, tray_of
from workers.contract import Basis, InputFile, Outcome
from workers.methods import recognise
from workers.refusals import Refusal

OTHER_THINGS = [
    "pavement-photos/phone/03.jpg",
    "pavement-photos/phone/05.jpg",
    "exif/DSCN0010.jpg",
    "stereo/rocks/view1.png",
    "stones/multi-light/statue/image20.jpg",
]


def refusal_of(call, *arguments):
    with pytest.raises(Refusal) as raised:
        call(*arguments)
    return raised.value


def test_rows_are_the_whole_stones_and_the_maps_give_the_same_figures():
    outcome = SPEC.run([InputFile.at(outside("stones/blue/tray.jpg"))])
    assert [row["id"] for row in outcome.rows] == list(range(1, 27))
    assert (outcome.values["stone_count"], outcome.values["cut_stone_count"]) == (26, 11)
    assert outcome.basis == Basis.INDICATIVE
    assert {"cut_stones", "coverage_only"} <= {each.code for each in outcome.warnings}
    assert "score_pct" not in outcome.values
    made = {name: make() for name, make in outcome.artefacts.items()}
    listed = list(csv.DictReader(io.StringIO(made.pop("stones.csv").decode())))
    assert [row["cut"] for row in listed] == ["False"] * 26 + ["True"] * 11
    pictures = {name: Image.open(io.BytesIO(content)) for name, content in made.items()}
    assert {picture.size for picture in pictures.values()} == {(1600, 1066)}
    assert not pictures["photo.jpg"].getexif()
    again = measure(np.asarray(pictures["stones.png"]), np.asarray(pictures["classes.png"]))
    assert again.coverage.value == outcome.values["coverage_pct"]


def test_the_terminal_shows_each_interval_beside_its_value():
    values = {"coverage_pct": 63.24, "coverage_low_pct": 57, "coverage_high_pct": 69.48}
    text = summary_text(SPEC, Outcome({**values, "cut_stone_count": 11}))
    assert "63.2 % (57.0 to 69.5)" in text
    assert "_" not in text


def test_several_lights_give_a_score_and_a_grade_in_any_order(tmp_path):
    files = saved(tmp_path, rendered(lights=4).frames)
    values = SPEC.run(files).values
    assert values["score_low_pct"] < values["score_pct"] < values["coverage_pct"]
    assert 2 <= values["grade"] <= 5
    assert SPEC.run(files[::-1]).values == values


def test_loose_mix_has_no_count(tmp_path):
    outcome = SPEC.run(saved(tmp_path, rendered().frames), {"layout": "loose"})
    assert (outcome.rows, "stone_count" in outcome.values) == ([], False)
    assert outcome.values["coverage_pct"] == pytest.approx(rendered().coverage_pct, abs=6)


def test_the_rocks_mask_is_known_by_name_and_serves_its_bare_frame():
    folder = outside("stones/multi-light/rock")
    files = [InputFile.at(path) for path in sorted(folder.glob("*.png"))]
    settings = CoatingSettings(bare_photo=str(folder / "rock.3.png"))
    tray, bare = read_tray(files, settings), read_bare_reference(files, settings)
    assert (tray.fused.frame_count, tray.stone_ids.max()) == (11, 1)
    mask = np.asarray(Image.open(folder / "rock.mask.png").convert("L")) > 127
    assert np.mean((tray.stone_ids > 0) != mask) < 0.002
    np.testing.assert_array_equal(bare.stone_ids, tray.stone_ids)


@pytest.mark.parametrize(
    ("given", "code"),
    [({"mask": "missing.png"}, "bad_setting"), ({"mask": "light1.png"}, "not_a_mask")],
)
def test_a_wrong_mask_is_named(tmp_path, given, code):
    refusal = refusal_of(SPEC.run, saved(tmp_path, rendered(lights=4).frames), given)
    assert (refusal.code, given["mask"] in refusal.message) == (code, True)


def test_the_blurred_tray_is_known_as_a_tray_and_refused_as_blurred():
    files = [InputFile.at(outside("stones/green/093.jpg"))]
    assert recognise(files).method == "coating"
    assert refusal_of(SPEC.run, files).code == "blurred"


@pytest.mark.parametrize("window", [(13, 13), (15, 1)], ids=["out of focus", "shaken"])
def test_blur_is_refused(window):
    assert refusal_of(tray_of, [cv2.blur(rendered().frames[0], window)]).code == "blurred"


def test_an_empty_tray_is_refused_with_or_without_markers():
    for photo in (rendered(stones=0, markers=True, dirt=True).frames[0], plain((255, 255, 255))):
        assert refusal_of(tray_of, [photo]).code == "empty_tray"


@pytest.mark.parametrize("name", OTHER_THINGS)
def test_a_picture_of_something_else_is_neither_claimed_nor_judged(name):
    assert recognise([InputFile.at(outside(name))]).method == "photo"
    assert refusal_of(tray_of, [real(name)]).code == "not_a_tray"


def test_pavement_in_the_printed_frame_is_no_tray(tmp_path):
    photo = np.asarray(Image.fromarray(framed(specimen().photo)).convert("RGB"))
    files = saved(tmp_path, [photo])
    assert recognise(files * 3).method == "photoset"
    assert refusal_of(SPEC.run, files).code == "not_a_tray"


def test_the_lights_of_a_tray_are_no_photoset(tmp_path):
    assert recognise(saved(tmp_path, rendered(lights=4).frames)).method == "coating"


@pytest.mark.parametrize(
    ("changed", "code"),
    [
        (lambda frame: frame[:-8], "frames_differ_in_size"),
        (lambda frame: np.roll(frame, 4, axis=1), "frames_moved"),
        (lambda frame: np.roll(frame, 90, axis=0), "frames_moved"),
        (lambda frame: np.asarray(Image.fromarray(frame).rotate(2, 3)), "frames_moved"),
        (lambda frame: rendered(lights=4, batch=1).frames[2], "frames_moved"),
    ],
    ids=["cropped", "nudged", "shifted", "turned", "other stones"],
)
def test_a_frame_that_does_not_line_up_is_named(tmp_path, changed, code):
    frames = list(rendered(lights=4).frames)
    frames[2] = changed(frames[2])
    refusal = refusal_of(SPEC.run, saved(tmp_path, frames))
    assert (refusal.code, "light2.png" in refusal.message) == (code, True)


def test_different_trays_on_one_sheet_are_not_lights():
    files = [InputFile.at(outside(f"stones/green/{name}.jpg")) for name in ("087", "089")]
    assert "one at a time" in refusal_of(SPEC.run, files).message


def test_pale_stones_on_a_pale_sheet_have_not_moved_with_their_shadows(tmp_path):
    rendering = rendered(lights=4, background="white", shares=(1, 0, 0, 0))
    tray = read_tray(saved(tmp_path, rendering.frames), CoatingSettings())
    assert tray.stone_ids.max() == rendering.stone_count
