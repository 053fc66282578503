import io
import re

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from roadqa.cli import main
from tests.outside_data import outside
from tests.workers.texture.photoset import sets, shooting
from workers.contract import InputFile
from workers.formats.photos import read_photo
from workers.texture.frame.blur import is_blurred
from workers.texture.frame.markers import find_markers
from workers.texture.frame.window import window_of

PAPERS = {"a4": (297, 210), "letter": (279.4, 215.9)}


def rectify_window(image, mm_per_px=0.2, print_scale=1):
    found = find_markers(image)
    return window_of(image, found, mm_per_px, print_scale) if found else None


def written(path, *options):
    result = CliRunner().invoke(main, ["frame", "--out", str(path), *options])
    assert result.exit_code == 0, result.output
    return path.read_bytes()


@pytest.mark.parametrize("paper", PAPERS)
def test_the_png_is_the_whole_sheet_at_10_px_per_mm(tmp_path, paper):
    pixels = np.asarray(Image.open(io.BytesIO(written(tmp_path / "f.PNG", "--paper", paper))))
    assert pixels.shape[1::-1] == tuple(round(10 * side) for side in PAPERS[paper])
    rows, columns = np.nonzero(pixels[..., 3] == 0)
    assert (np.ptp(columns) + 1, np.ptp(rows) + 1, rows.size) == (1400, 1000, 1400 * 1000)
    markers = find_markers(np.ascontiguousarray(pixels[..., :3]))
    assert sorted(markers.ids) == list(range(24))
    found_mm = (markers.corners_px - (columns.mean(), rows.mean())) / 10
    assert found_mm == pytest.approx(markers.corners_mm, abs=0.04)
    printable = np.zeros(pixels.shape[:2], bool)
    printable[80:-80, 80:-80] = True
    assert (pixels[~printable] == 255).all()


@pytest.mark.parametrize("paper", PAPERS)
def test_the_pdf_is_one_vector_page_of_the_papers_size(tmp_path, paper):
    pdf = written(tmp_path / "frame.pdf", "--paper", paper)
    (box,) = re.findall(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+) \]", pdf)
    assert [float(points) * 25.4 / 72 for points in box] == pytest.approx(PAPERS[paper])
    assert b"/Subtype /Image" not in pdf


@pytest.mark.parametrize(("name", "words"), [("f.svg", ".pdf or .png"), ("no/f.pdf", "written")])
def test_a_name_that_cannot_be_used_is_explained(tmp_path, name, words):
    result = CliRunner().invoke(main, ["frame", "--out", str(tmp_path / name)])
    assert result.exit_code
    assert words in result.output


@pytest.mark.parametrize("quarter_turns", [0, 1, 2])
def test_the_window_comes_out_upright_and_to_scale(quarter_turns):
    flat = sets.photograph(sets.shots()[1], np.random.default_rng(0), 0, 0, lambda x, y: 0 * x)
    window = rectify_window(np.rot90(np.asarray(flat), quarter_turns).copy(), 0.5)
    x_mm, y_mm = np.meshgrid(np.arange(-65.75, 66, 0.5), np.arange(-45.75, 46, 0.5))
    painted = shooting.looked_up(sets.speckle(0), x_mm, y_mm, sets.SPECKLE_PX_PER_MM)
    assert window.whole
    assert np.corrcoef(window.pixels.ravel(), painted.ravel())[0, 1] > 0.8


def test_a_smaller_print_gives_a_smaller_window():
    window = rectify_window(np.asarray(sets.photos()[0]), 0.5, print_scale=0.9)
    assert window.pixels.shape == (round(0.9 * 92 / 0.5), round(0.9 * 132 / 0.5))


def test_blur_is_measured_in_mm_even_in_one_direction():
    photo = np.asarray(sets.photos()[0])
    sharp = find_markers(photo)
    light = cv2.GaussianBlur((photo / 255) ** 2.2, (15, 1), 1.6)
    smeared = find_markers(np.rint(255 * light ** (1 / 2.2)).astype(np.uint8))
    expected_mm = np.hypot(sharp.blur_mm, 1.6 / sharp.px_per_mm)
    assert smeared.blur_mm == pytest.approx(expected_mm, rel=0.15)


@pytest.mark.parametrize("shape", [(1, 1), (3, 5000), (600, 800, 3)])
def test_a_picture_with_no_frame_has_no_window(shape):
    assert rectify_window(np.random.default_rng(0).integers(256, size=shape, dtype="uint8")) is None


@pytest.mark.parametrize("name", ["01", "03", "05", "07", "09"])
def test_real_pavement_is_sharp_until_it_is_blurred(name):
    photo = read_photo(InputFile.at(outside(f"pavement-photos/phone/{name}.jpg")))
    assert find_markers(photo) is None
    assert not is_blurred(photo)
    assert not is_blurred(photo // 2)
    assert is_blurred(cv2.GaussianBlur(photo, (0, 0), 3))
    assert is_blurred(cv2.blur(photo, (25, 1)))
