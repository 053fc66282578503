import csv
from functools import cache

import numpy as np
import pytest
from scipy.stats import spearmanr

from tests.outside_data import outside
from workers.coating.frames import read_frames
from workers.coating.spec import SPEC, CoatingSettings
from workers.coating.surface import segment
from workers.coating.surface.colour import encoded, linear
from workers.coating.tray import read_tray, tray_of
from workers.contract import InputFile

BLURRED = "093.jpg"


def covered_pct(surface):
    return 100 * np.sum(surface.classes > 1) / np.sum(surface.classes > 0)


def green(name):
    return InputFile.at(outside(f"stones/green/{name}"))


@cache
def coverage_pct(name):
    return SPEC.run([green(name)]).values["coverage_pct"]


def labels():
    with outside("stones/green/labels.csv").open() as stream:
        return [row for row in csv.DictReader(stream) if row["file"] != BLURRED]


@pytest.mark.parametrize(("first", "last"), [("002", "024"), ("026", "095")])
def test_trays_rank_as_another_program_ranks_them(first, last):
    batch = [row for row in labels() if first <= row["file"][:3] <= last]
    theirs = [float(row["disco_coverage_pct"]) for row in batch]
    assert spearmanr([coverage_pct(row["file"]) for row in batch], theirs).statistic >= 0.9


def test_granite_loses_film_between_6_and_24_hours():
    granite = [row for row in labels() if row["aggregate"] == "granite"]
    early, late = (
        [coverage_pct(row["file"]) for row in granite if row["test"] == f"rolling_bottle_{hours}h"]
        for hours in (6, 24)
    )
    assert min(early) > max(late)


@pytest.mark.parametrize("gain", [0.5, 2])
def test_a_stop_of_exposure_moves_coverage_under_5_points(gain):
    (frame,) = read_frames([green("016.jpg")])
    surface = segment(tray_of([encoded(gain * linear(frame))]))
    assert covered_pct(surface) == pytest.approx(coverage_pct("016.jpg"), abs=5)


@pytest.mark.parametrize("name", ["002.jpg", "016.jpg"])
def test_halving_the_levels_moves_coverage_under_5_points(name):
    """An editor's stop, which darkens the shadows less than a camera's does."""
    (frame,) = read_frames([green(name)])
    assert covered_pct(segment(tray_of([frame // 2]))) == pytest.approx(coverage_pct(name), abs=5)


def test_a_dull_bare_face_is_bare_and_glare_is_not():
    """Both patches are model-labelled."""
    classes = segment(read_tray([green("004.jpg")], CoatingSettings())).classes
    assert np.mean(classes[689:717, 520:575] == 1) > 0.8
    assert np.mean(classes[664:704, 665:700] == 1) < 0.05
    assert set(np.unique(classes)) == {0, 1, 4}, "one photo shows no thickness"


def test_the_bare_rock_is_bare_with_any_frame_as_its_reference():
    folder, settings = outside("stones/multi-light/rock"), CoatingSettings(mask="rock.mask.png")
    frames = [InputFile.at(folder / f"rock.{number}.png") for number in range(12)]
    mask = InputFile.at(folder / "rock.mask.png")
    rock = read_tray([*frames, mask], settings)
    for frame in frames:
        assert covered_pct(segment(rock, read_tray([frame, mask], settings))) < 10, frame.name
