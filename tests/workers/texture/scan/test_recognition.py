import numpy as np
import pytest

from tests.outside_data import outside
from workers.contract import InputFile
from workers.texture.scan.recognition import recognise

RNG = np.random.default_rng(0)
ALONG = np.arange(3000) * 0.5
HEIGHTS = RNG.normal(0, 1, (2, 3000))
INTENSITY = RNG.integers(256, size=3000)


def recognised(tmp_path, header, columns):
    path = tmp_path / "table.csv"
    np.savetxt(path, np.column_stack(columns), "%.3f", ",", header=header, comments="")
    return recognise([InputFile.at(path)])


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("", [ALONG, HEIGHTS[0]]),
        ("", [ALONG, *HEIGHTS]),
        ("", [ALONG, HEIGHTS[0], INTENSITY]),
        ("", [2 * ALONG, ALONG, HEIGHTS[0]]),
        ("x,y,z", [ALONG, 0 * ALONG, HEIGHTS[0]]),
        ("easting,northing,elevation", [ALONG, 200 * np.sin(ALONG / 300), ALONG / 50]),
        ("from,to,mpd", [ALONG, ALONG + 0.5, HEIGHTS[0]]),
        (",".join("abcdefghijklmnopq"), list(RNG.normal(size=(17, 300)))),
    ],
)
def test_traces_centrelines_and_survey_tables_are_not_scans(tmp_path, header, columns):
    assert recognised(tmp_path, header, columns) is None


@pytest.mark.parametrize("order", [np.asarray, np.sort])
def test_scattered_points_are(tmp_path, order):
    x, y = np.random.default_rng(1).uniform(0, 100, (2, 3000))
    assert recognised(tmp_path, "", [order(x), y, HEIGHTS[0]]).kind == "XYZ points"


@pytest.mark.parametrize(
    "folder", ["profiles", "texture-tables", "interlab", "robot", "roads", "tracks", "exif"]
)
def test_no_real_file_of_another_kind_is_claimed(folder):
    paths = [path for path in outside(folder).rglob("*") if path.is_file()]
    assert [path.name for path in paths if recognise([InputFile.at(path)])] == []
