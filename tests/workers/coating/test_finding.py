import cv2
import numpy as np
import pytest
from PIL import Image

from tests.outside_data import outside
from tests.workers.coating.photos import exposed, laid_on, plain, real, rendered, whole_count
from workers.coating.tray import tray_of

BLUE = "stones/blue/tray.jpg"


def overlap(tray, rendering):
    found, true = tray.stone_ids > 0, rendering.stones > 0
    return (found & true).sum() / (found | true).sum()


def test_each_stone_of_the_blue_tray_is_found_once_and_known_as_whole_or_cut():
    tray = tray_of([real(BLUE)])
    _, x, y, is_cut = np.loadtxt(
        outside("stones/blue/stones.csv"), int, delimiter=",", skiprows=1
    ).T
    ids = tray.stone_ids[y * 1600 // 1996, x * 1600 // 1996]
    assert sorted(ids) == list(range(1, 38))
    assert set(ids[is_cut == 1]) == tray.cut_ids == set(range(27, 38))


@pytest.mark.parametrize(
    "changed",
    [
        lambda photo: cv2.rotate(photo, cv2.ROTATE_90_CLOCKWISE),
        lambda photo: np.asarray(Image.fromarray(photo).reduce(2).rotate(30, 3, expand=True)),
        lambda photo: cv2.resize(photo, (998, 665), interpolation=cv2.INTER_AREA),
        lambda photo: exposed(photo, -1),
        lambda photo: photo // 2,
        lambda photo: np.dstack([cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)] * 3),
    ],
    ids=["turned", "turned askew", "halved", "a stop darker", "levels halved", "without colour"],
)
def test_the_blue_tray_keeps_its_count(changed):
    assert abs(whole_count(tray_of([changed(real(BLUE))])) - 26) <= 1


@pytest.mark.parametrize("name", ["004", "012_full_frame", "018", "089"])
def test_no_marker_or_tag_is_a_stone(name):
    """They lie in the corners, and the stones in the middle."""
    rows, columns = np.nonzero(ids := tray_of([real(f"stones/green/{name}.jpg")]).stone_ids)
    across, down = columns / ids.shape[1], rows / ids.shape[0]
    reach = 0.11 if "full" in name else 0.27
    assert not np.any((np.abs(across - 0.5) > reach) & ((down < 0.16) | (down > 0.83)))
    assert np.ptp(across) < (0.3 if "full" in name else 0.65)


def test_a_crowded_tray_is_loose_and_keeps_its_area_when_darker():
    photo = real("stones/green/014.jpg")
    trays = [tray_of([each]) for each in (photo, exposed(photo, -1))]
    assert [(tray.is_loose, tray.warnings[0].code) for tray in trays] == [(True, "loose_mix")] * 2
    usual_px, darker_px = (np.count_nonzero(tray.stone_ids) for tray in trays)
    assert darker_px == pytest.approx(usual_px, rel=0.05)


@pytest.mark.parametrize("background", ["green", "blue", "white"])
@pytest.mark.parametrize("shares", [(1, 0, 0, 0), (0.3, 0.1, 0.2, 0.4), (0, 0, 0, 1)])
def test_touching_stones_are_parted_among_markers_dirt_and_shadows(background, shares):
    rendering = rendered(
        background=background, shares=shares, touching=0.6, markers=True, dirt=True
    )
    tray = tray_of(rendering.frames)
    assert (whole_count(tray), tray.is_loose) == (rendering.stone_count, False)
    assert overlap(tray, rendering) > 0.85


@pytest.mark.parametrize("rgb", [(130, 130, 130), (190, 160, 120), (200, 60, 50), (250, 250, 250)])
def test_any_plain_sheet_will_do_under_uneven_light(rgb):
    tray = tray_of([laid_on(plain(rgb), rendered())])
    assert whole_count(tray) == rendered().stone_count
    assert overlap(tray, rendered()) > 0.9
    assert tray.illumination[:, -1].mean() / tray.illumination[:, 0].mean() == pytest.approx(
        0.75**2.2, abs=0.06
    )


def test_a_black_sheet_is_warned_of():
    tray = tray_of([laid_on(plain((12, 12, 12)), rendered())])
    assert whole_count(tray) == rendered().stone_count
    assert "dark_background" in [each.code for each in tray.warnings]


def test_a_marked_circle_and_writing_are_not_stones():
    sheet = plain((225, 225, 225))
    cv2.circle(sheet, (280, 210), 170, (30, 30, 30), 4)
    cv2.putText(sheet, "5G 24h", (6, 28), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (20, 20, 20), 2)
    tray = tray_of([laid_on(sheet, rendered())])
    assert whole_count(tray) == rendered().stone_count
    assert overlap(tray, rendered()) > 0.88


def test_the_bench_around_the_sheet_is_not_a_stone():
    photo = cv2.copyMakeBorder(rendered().frames[0], 60, 90, 150, 40, 0, value=(110, 80, 50))
    tray = tray_of([photo])
    assert (whole_count(tray), tray.cut_ids) == (rendered().stone_count, set())
