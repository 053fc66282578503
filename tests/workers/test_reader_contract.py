"""Whatever a method is given, it answers with an outcome or a refusal, and never crashes."""

import io
import json
import zipfile
from itertools import permutations

import numpy as np
import pytest
import tifffile
import xlsxwriter

from tests.workers.texture.photo.pictures import framed, specimen
from workers.acoustics.simulation import SURFACES, Drive, steady_speed, wav_of
from workers.coating.simulation.render import render
from workers.coating.simulation.scene import Scene
from workers.contract import InputFile
from workers.formats.photos import jpeg_of
from workers.methods import ALL_NAMES, SPEC_NAMES, recognise, spec_named
from workers.refusals import Refusal

RANDOM = np.random.default_rng(0)
ALONG = np.arange(240) * 0.5
HEIGHTS = np.add.outer(np.sin(ALONG[:120] / 3), np.sin(ALONG / 2)) / 2


def table(header, *columns):
    stream = io.BytesIO()
    np.savetxt(stream, np.column_stack(columns), "%.4f", ",", header=header, comments="")
    return stream.getvalue()


def workbook():
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        book.add_worksheet().write_column(0, 0, ["Name", "Asphalt", "Concrete"])
    return stream.getvalue()


def archive():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as opened:
        opened.writestr("notes.txt", "Nothing to measure.")
    return stream.getvalue()


def picture():
    stream = io.BytesIO()
    tifffile.imwrite(stream, HEIGHTS.astype(np.float32))
    return stream.getvalue()


# A new method adds a file that it reads with no settings.
GOOD = {
    "profile": ("run.csv", table("Distance (mm),Height (mm)", ALONG, HEIGHTS[0])),
    "scan": (
        "scan.csv",
        table("x (mm),y (mm),z (mm)", *map(np.ravel, [*np.meshgrid(ALONG, ALONG[:120]), HEIGHTS])),
    ),
    "photo": ("spot.jpg", jpeg_of(framed(specimen().photo))),
    "coating": ("tray.jpg", render(Scene(stones=4, width_px=480, height_px=400)).jpegs()[0]),
    "readings": ("sheet.csv", b"Point,MTD (mm),BPN,Temperature (C)\nA,1.1,61,20\nB,0.9,58,20\n"),
    "drive": ("drive.wav", wav_of(Drive([(40, SURFACES["Concrete"])], steady_speed(60)))),
    "survey": (
        "robot.csv",
        table(
            "time (s),ax,ay,az,gx (rad/s),gy (rad/s),gz (rad/s)",
            ALONG / 25,
            *RANDOM.normal([0, 0, 9.8, 0, 0, 0], 0.01, (len(ALONG), 6)).T,
        ),
    ),
    "paving": ("day.csv", b"Date,Layer,Lane,From,To,Tonnes\n2025-03-03,Base,R1,0+000,0+250,385\n"),
    "plan": ("plan.csv", b"Layer,From,To,Start,Finish\nBase,0+000,1+000,2025-03-03,2025-03-07\n"),
    "road": (
        "road.geojson",
        b'{"type": "LineString", "coordinates": [[21.56, 61.15], [21.57, 61.16]]}',
    ),
}
# Their own tests give them good, cut and foreign files.
TAKE_SEVERAL_FILES = {"photoset"}
USELESS = {
    "empty": b"",
    "blank lines": b" \r\n\r\n\n",
    "byte order mark": b"\xef\xbb\xbf",
    "noise": RANDOM.bytes(20_000),
    "zeros": bytes(5000),
    "prose": b"Dear colleague,\nthe results will follow on Monday.\n",
    "web page": b"<!DOCTYPE html><html><body>Sign in</body></html>",
    "pdf": b"%PDF-1.7\n" + RANDOM.bytes(2000),
    "jpeg": b"\xff\xd8\xff\xe0\x00\x10JFIF\x00" + RANDOM.bytes(2000),
    "other json": b'{"results": [1, 2, 3]}',
    "other archive": archive(),
    "other workbook": workbook(),
    "half a workbook": workbook()[:2500],
    "half a tiff": picture()[:50_000],
    "half a ply": b"ply\nformat binary_little_endian 1.0\nelement vertex 900\nproperty flo",
}
SUFFIXES = [".csv", ".dat", ".xlsx", ".tif", ".ply", ".xml", ".geojson", ".zip", ".gpkg", ""]


def stored(folder, name, content):
    """As an upload is kept: under a name that says nothing."""
    path = folder / "0a1b2c"
    path.write_bytes(content)
    return [InputFile(path, name)]


def assert_refused(method, files):
    with pytest.raises(Refusal) as raised:
        spec_named(method).run(files)
    assert raised.value.code
    assert "0a1b2c" not in raised.value.message
    assert len(raised.value.message.split()) >= 6


def test_every_method_has_a_good_file():
    assert set(GOOD) | TAKE_SEVERAL_FILES == set(SPEC_NAMES)


@pytest.mark.parametrize("method", GOOD)
def test_a_good_file_is_recognised_and_gives_plain_json(tmp_path, method):
    files = stored(tmp_path, *GOOD[method])
    assert recognise(files).method == method
    outcome = spec_named(method).run(files)
    assert outcome.values
    json.dumps([outcome.values, outcome.rows, outcome.inferred], allow_nan=False)


@pytest.mark.parametrize("method", ALL_NAMES)
@pytest.mark.parametrize("kind", USELESS)
def test_a_useless_file_is_refused_whatever_its_name(tmp_path, method, kind):
    for suffix in SUFFIXES:
        files = stored(tmp_path, f"file{suffix}", USELESS[kind])
        if method in SPEC_NAMES:
            spec_named(method).recognise(files)
        assert_refused(method, files)


@pytest.mark.parametrize(("method", "other"), list(permutations(GOOD, 2)))
def test_the_file_of_another_method_is_refused(tmp_path, method, other):
    assert_refused(method, stored(tmp_path, *GOOD[other]))


@pytest.mark.parametrize("method", GOOD)
def test_a_file_cut_before_its_first_row_is_refused(tmp_path, method):
    name, content = GOOD[method]
    for size in (1, 7, 20):
        assert_refused(method, stored(tmp_path, name, content[:size]))


@pytest.mark.parametrize("method", GOOD)
@pytest.mark.parametrize("share", [0.01, 0.3, 0.6, 0.75, 0.9, 0.99])
def test_a_file_cut_anywhere_gives_a_refusal_or_finite_values(tmp_path, method, share):
    """A table that is cut at the end of a row is a shorter table, which no reader can know."""
    name, content = GOOD[method]
    files = stored(tmp_path, name, content[: round(share * len(content))])
    for each in SPEC_NAMES:
        spec_named(each).recognise(files)
    try:
        values = spec_named(method).run(files).values
    except Refusal:
        return
    assert np.isfinite(list(values.values())).all()


def test_a_model_among_the_tests_is_told_where_to_go(tmp_path):
    with pytest.raises(Refusal, match="under Models, with Import a model"):
        recognise(stored(tmp_path, "Ours.RQMODEL", b"PK\x03\x04"))
