import pytest

from tests.workers.formats.table_files import text_file, workbook_file
from tests.workers.texture.readings.importing import column, imported, question
from workers.refusals import CannotAnalyse, CannotRead
from workers.texture.readings import sections
from workers.texture.readings.spec import SPEC

OWN = [
    {"key": "iri", "label": "IRI", "unit": "m/km"},
    {"key": "density", "label": "Density", "unit": "kg/m³"},
]


def test_wide_form_gives_a_row_for_each_wheel_path(tmp_path):
    content = "From (km),To (km),Lane,MPD LWP,MPD RWP,IRI (in/mi)\n1.2,1.21,1,0.9,1.1,63.36\n"
    outcome = imported(tmp_path, content, quantities=OWN)
    place = {"row": 2, "sheet": None, "from_station_m": 1200, "to_station_m": 1210, "lane": "1"}
    assert outcome.rows == [
        place | {"wheel_path": "left", "mpd_mm": 0.9},
        place | {"wheel_path": "right", "mpd_mm": 1.1},
        place | {"iri": pytest.approx(1)},
    ]


def test_long_form(tmp_path):
    outcome = imported(
        tmp_path,
        "from,to,wheel path,quantity,value,unit,date\n"
        "0,10,LWP,MPD,0.05,in,2025-04-23\n"
        "0,10,R,iri,2.5,m/km,2025-04-23\n"
        "0,10,L,SMTD,0.7,mm,2025-04-23\n"
        "10,20,L,mpd,1.2,mm,2025-04-23\n",
        quantities=OWN,
    )
    assert column(outcome, "mpd_mm") == [pytest.approx(1.27), None, 1.2]
    assert column(outcome, "iri") == [None, 2.5, None]
    assert column(outcome, "wheel_path") == ["left", "right", "left"]
    assert any('"SMTD" is not a known quantity' in w.message for w in outcome.warnings)


def test_a_bare_value_needs_its_quantity(tmp_path):
    content = "From,To,Value\n0,10,0.8\n"
    assert question(tmp_path, content) == "quantity"
    assert column(imported(tmp_path, content, quantity="mpd_mm"), "mpd_mm") == [0.8]
    assert column(imported(tmp_path, content, quantity="iri", quantities=OWN), "iri") == [0.8]


def test_smtd_is_imported_only_as_itself(tmp_path):
    content = "From,To,SMTD (mm)\n0,10,0.8\n"
    assert question(tmp_path, content) == "mapping"
    own = [{"key": "smtd_mm", "label": "Sensor measured texture depth", "unit": "mm"}]
    assert column(imported(tmp_path, content, quantities=own), "smtd_mm") == [0.8]


def test_two_columns_of_one_quantity_need_their_wheel_paths(tmp_path):
    content = "From,To,MPD outer,MPD inner\n0,10,0.8,0.9\n"
    assert question(tmp_path, content) == "mapping"
    mapping = {"MPD outer": "mpd_mm:right", "MPD inner": "mpd_mm:left"}
    assert column(imported(tmp_path, content, mapping=mapping), "wheel_path") == ["right", "left"]


def test_an_own_quantity_in_a_unit_that_does_not_convert_is_refused(tmp_path):
    with pytest.raises(CannotAnalyse, match="lb/ft3"):
        imported(tmp_path, "Chainage,Density (lb/ft³)\n10,145\n", quantities=OWN)
    outcome = imported(tmp_path, 'Chainage,Density (kg/m3)\n10,"2,350"\n', quantities=OWN)
    assert column(outcome, "density") == [2350]


@pytest.mark.parametrize(
    ("heading", "cell", "given", "metres"),
    [
        ("Chainage", "1+234.5", {}, 1234.5),
        ("Chainage", "K1+234", {"default_chainage_unit": "ft"}, 1234),
        ("Chainage", "CH 1234", {}, 1234),
        ("Station", "12+34.56", {}, 1234.56 * 0.3048),
        ("Station", "12+34.56", {"default_chainage_unit": "us_ft"}, 1234.56 * 1200 / 3937),
        ("Station", "1000", {"default_chainage_unit": "ft"}, 304.8),
        ("Station (m)", "1000", {"default_chainage_unit": "ft"}, 1000),
        ("Chainage", "1.5", {"chainage_unit": "km"}, 1500),
        ("Chainage (km)", "1+500", {}, 1500),
        ("Milepost", "2", {}, 3218.688),
    ],
)
def test_chainage(tmp_path, heading, cell, given, metres):
    outcome = imported(tmp_path, f"{heading},MPD (mm)\n{cell},1\n", **given)
    assert column(outcome, "station_m") == pytest.approx([metres], abs=1e-6)


def test_chainage_that_looks_like_kilometres_is_not_taken_for_metres(tmp_path):
    assert question(tmp_path, "From,To,MPD\n1.20,1.21,1\n1.21,1.22,1\n") == "chainage_unit"


def test_a_units_row_that_repeats_the_headings_units(tmp_path):
    (row,) = imported(tmp_path, "from_m,to_m,lane,mpd_mm\nm,m,,mm\n10,20,1.0,1\n").rows
    assert (row["from_station_m"], row["to_station_m"], row["lane"]) == (10, 20, "1")


def test_each_column_may_have_its_own_decimal_mark(tmp_path):
    content = "Chainage (km);Lat;Lon;MPD\n1,250;61.152;21.5616;1\n1,3;61.1525;21.562;1\n"
    outcome = imported(tmp_path, content)
    assert column(outcome, "station_m") == [1250, 1300]
    assert column(outcome, "latitude") == [61.152, 61.1525]


def test_typed_thousands_points_beside_a_workbooks_own_numbers(tmp_path):
    rows = [["Chainage (m)", "MPD (mm)"], ["1.250", "0,9"], [1300, 1.125]]
    outcome = SPEC.run([workbook_file(tmp_path, {"Survey": rows})])
    assert column(outcome, "station_m") == [1250, 1300]
    assert column(outcome, "mpd_mm") == [0.9, 1.125]


def test_a_lane_number_in_a_heading_is_no_wheel_path(tmp_path):
    assert column(imported(tmp_path, "Distance (m),MPD L1\n10,1\n"), "wheel_path") == [None]


def test_a_chainage_that_overflows_is_left_out(tmp_path):
    outcome = imported(tmp_path, "Chainage (km),MPD\n1e308,1\n")
    assert column(outcome, "station_m") == [None]
    assert "far too large" in outcome.warnings[0].message


def test_an_interval_driven_down_chainage(tmp_path):
    (row,) = imported(tmp_path, "From (m),To (m),MPD\n20,10,1\n").rows
    assert (row["from_station_m"], row["to_station_m"], row["direction"]) == (10, 20, "decreasing")


def test_offsets_are_positive_to_the_right(tmp_path):
    cells = ["1.5 L", "L1.5", "-1.5", "1.5R", "1.5 m right", "CL"]
    outcome = imported(tmp_path, "Offset,MPD\n" + "".join(f"{cell},1\n" for cell in cells))
    assert column(outcome, "offset_m") == [-1.5, -1.5, -1.5, 1.5, 1.5, 0]


def test_rows_with_one_fault_share_one_warning_and_are_kept(tmp_path):
    outcome = imported(tmp_path, "Direction,MPD\n" + "NB,1\n" * 500)
    assert outcome.values == {"count": 500}
    (warning,) = outcome.warnings
    assert "rows 2, 3, 4" in warning.message
    assert "490 more" in warning.message


def test_the_row_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(sections, "MAX_ROWS", 10)
    assert imported(tmp_path, "Lane,MPD\n" + "1,1\n" * 10).values == {"count": 10}
    with pytest.raises(CannotRead, match="over 10 rows"):
        imported(tmp_path, "Lane,MPD\n" + "1,1\n" * 11)


def test_progress_rises_to_one_through_a_long_table(tmp_path):
    content = "From,To,MPD\n" + "".join(f"{at},{at + 10},1\n" for at in range(0, 450_000, 10))
    shares = []
    outcome = SPEC.run([text_file(tmp_path, content)], progress=shares.append)
    assert column(outcome, "from_station_m") == list(range(0, 450_000, 10))
    assert len(shares) > 3
    assert shares == sorted(shares)
    assert shares[-1] == 1
