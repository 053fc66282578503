"""However a profile is saved, it gives the result of the clean table, or a question."""

import numpy as np
import pytest
import xlsxwriter

from tests.workers.texture.profile.made import HEADER, look, refusal, rough, run, table

X, Z = rough()
ROW = np.arange(X.size) + 1
SAME = {
    "metres": ("Distance_m,Profile_mm", X / 1000, Z),
    "all in metres": ("x [m],z [m]", X / 1000, Z / 1000),
    "us units": ("Distance (ft),Elevation (in)", X / 304.8, Z / 25.4),
    "rounded inches": ("Distance (in),Height (mils)", (X / 25.4).round(3), Z / 0.0254),
    "height first": ("HEIGHT (µm),DISTANCE (MM)", Z * 1000, X),
    "extras": ("No,Time (s),Distance (mm),Speed,Laser (mm),Flag", ROW, X / 9, X, Z, Z, Z > 0),
    "heights about a marker's value": (HEADER, X, Z + 99),
    "offset": ("Chainage (km),Height (mm)", 12.345 + X / 1e6, Z),
    "descending": ("Chainage (m),Height (mm)", 800 - X / 1000, Z),
    "units row": ("Distance,Height\nm,mm", X / 1000, Z),
    "title": ("Texture run\nDate: 2024-05-01\n\n" + HEADER, X, Z),
    "units above": ("Distance unit: ft\nHeight unit: in\nDistance,Height", X / 304.8, Z / 25.4),
    "other language": ("Weg (m),Höhe (mm)", X / 1000, Z),
    "no header": ("", X / 1000, Z),
    "no header, height first": ("", Z, X / 1000),
    "no header, numbered": ("", ROW, X / 1000, Z),
    "captif heights": ("profile_name: a\nsample_spacing_mm: 1.0", Z),
    "stated spacing": ("Sample interval: 1 mm\nHeight (mm)", Z),
    "shuffled": (HEADER, *np.random.default_rng(3).permutation(np.column_stack([X, Z])).T),
}


@pytest.fixture(scope="module")
def clean_mm(tmp_path_factory):
    return run(table(tmp_path_factory.mktemp("clean"), HEADER, X, Z)).values["mpd_mm"]


@pytest.mark.parametrize("form", SAME)
def test_same_profile_in_another_form(tmp_path, clean_mm, form):
    path = table(tmp_path, *SAME[form])
    assert run(path).values["mpd_mm"] == pytest.approx(clean_mm, abs=1e-8)
    assert look(path) or form in ("shuffled", "no header, numbered")


def test_workbook(tmp_path, clean_mm):
    with xlsxwriter.Workbook(tmp_path / "run.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Distance (m)", *X / 1000])
        sheet.write_column(0, 1, ["Height (mm)", *Z])
    assert run(tmp_path / "run.xlsx").values["mpd_mm"] == pytest.approx(clean_mm)


def test_a_range_from_the_laser(tmp_path, clean_mm):
    outcome = run(table(tmp_path, "Distance (mm),Range (mm)", X, 250 - Z), upside_down=True)
    assert outcome.values["mpd_mm"] == pytest.approx(clean_mm, abs=1e-8)


def test_a_bad_first_row_does_not_lose_the_header(tmp_path):
    refused = refusal(table(tmp_path, "Distance (m),Height (in)\nabout 0,0.1", X / 1000, Z))
    assert refused.code == "not_a_number"
    assert "line 2" in refused.message


def test_inferred_units_are_shown(tmp_path):
    inferred = run(table(tmp_path, "", X / 1000, Z)).inferred
    assert inferred == {"distance_unit": "m", "height_unit": "mm", "mode": "continuous"}


@pytest.mark.parametrize(
    ("form", "setting", "answer"),
    [
        (("Distance,Height", X / 25.4, Z / 25.4), "distance_unit", {"height_unit": "in"}),
        (("Distance (mm),Height", X, Z / 10), "height_unit", {"height_unit": "cm"}),
        (("", X, Z), "distance_unit", {"distance_unit": "mm"}),
        (("Height (mm)", Z), "spacing_mm", {"spacing_mm": 1}),
        (
            ("Distance (mm),Raw height (mm),Filtered height (mm)", X, Z, Z / 2),
            "height_columns",
            {"height_columns": "raw height (mm)"},
        ),
        (("", X / 7000, X / 1000, Z), "distance_column", {"distance_column": "2"}),
    ],
)
def test_what_is_open_is_asked(tmp_path, clean_mm, form, setting, answer):
    path = table(tmp_path, *form)
    assert refusal(path).setting == setting
    assert run(path, **answer).values["mpd_mm"] == pytest.approx(clean_mm, abs=1e-8)


@pytest.mark.parametrize(
    ("marker", "given"),
    [(-9999, {}), (999.99, {}), (-32768, {}), (3.4e38, {}), (-500, {}), (7, {"dropout_value": 7})],
)
def test_dropout_markers(tmp_path, marker, given):
    lost = X % 70 < 4
    blank = run(table(tmp_path, HEADER, X, np.where(lost, np.nan, Z))).values
    assert run(table(tmp_path, HEADER, X, np.where(lost, marker, Z)), **given).values == blank
    assert blank["dropout_share"] == pytest.approx(4 / 70, abs=0.001)


def test_distances_written_with_too_few_decimals(tmp_path):
    distance_mm, heights_mm = rough(spacing_mm=0.5)
    exact = run(table(tmp_path, HEADER, distance_mm, heights_mm)).values
    path = table(tmp_path, "Distance (m),Height (mm)", distance_mm / 1000, heights_mm, fmt="%.3f")
    assert run(path).values == pytest.approx(exact)


@pytest.mark.parametrize(
    ("form", "code"),
    [
        ((HEADER, np.tile(X, 2), np.tile(Z, 2)), "distance_goes_back"),
        ((HEADER, np.append(X, X[:3000] + 0.3), np.append(Z, Z[:3000])), "distance_goes_back"),
        ((HEADER, X * 25, Z), "too_coarse"),
        ((HEADER, X[:50], Z[:50]), "too_short"),
        ((HEADER, X[:1], Z[:1]), "too_short"),
        ((HEADER, X * 0, Z), "too_short"),
        ((HEADER, np.append(X[:-1], 1e12), Z), "too_long"),
        ((HEADER, X, Z * np.nan), "too_many_dropouts"),
        ((HEADER, X, Z * 0), "too_many_dropouts"),
        ((HEADER, X, Z * 50), "too_many_spikes"),
        (("From (m),MPD (mm)", X * 10, Z), "not_a_profile"),
    ],
)
def test_refusals(tmp_path, form, code):
    refused = refusal(table(tmp_path, *form))
    assert (refused.code, refused.suggestion) == (code, {})
    assert "run.csv" in refused.message


def test_a_chainage_column_gives_the_place(tmp_path):
    path = table(tmp_path, "Chainage (m),Right (mm)", 800 - X / 1000, Z)
    facts = {"start_station_m": 800, "direction": "decreasing", "wheel_path": "right"}
    assert (look(path).confidence, look(path).facts) == (0.85, facts)
    assert look(table(tmp_path, HEADER, X + 5000, Z)).facts == {}


@pytest.mark.parametrize(
    "form",
    [
        ("x,y,z", X % 300 / 2, X // 300 / 2, Z),
        ("", X % 300 / 2, X // 300 / 2, Z),
        ("", X // 300 / 2, X % 300 / 2, Z),
        ("", X % 40 / 2, X // 40 / 2, Z),
        ("", *Z[:6000].reshape(20, -1)),
        ("From (m),To (m),MPD (mm)", X * 10, X * 10 + 10, Z),
        ("Chainage (m),Left (mm),Right (mm)", X * 10, Z, Z),
        ("Chainage (m),Texture depth (mm)", X * 10, Z),
        ("Test no,Texture depth (mm),BPN", ROW, Z, 50 + Z),
        ("Easting,Northing", X / 2, X / 3),
    ],
)
def test_other_kinds_of_table_are_not_claimed(tmp_path, form):
    assert look(table(tmp_path, *form)) is None
