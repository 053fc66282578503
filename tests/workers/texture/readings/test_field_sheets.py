import csv
import datetime as dt
import math

import pytest

from tests.outside_data import outside
from tests.workers.formats.table_files import workbook_file
from tests.workers.texture.readings.importing import column, imported, question
from workers.contract import InputFile
from workers.refusals import CannotAnalyse, Refusal
from workers.texture.readings.spec import SPEC

MTD_50 = 200_000 / (math.pi * 241.25**2)
SAND = "Point,Volume (mL),D1 (mm),D2 (mm),D3 (mm),D4 (mm)\nP1,50,240,245,238,242\n"
SWINGS = "Point,Swing 1,Swing 2,Swing 3,Swing 4,Swing 5,Temp (°C)\n"


@pytest.mark.parametrize(
    "content",
    [
        SAND,
        SAND + "Mean,50,240,245,238,242\n",
        SAND.replace(",", ";").replace("240", "240,0"),
        "Sand patch record\n\n" + SAND.upper(),
        'Point,Volume,Diameters\nP1,50,"240, 245, 238, 242"\n',
        'Point,Volume,Diameters\nP1,50,"240,245,238,242"\n',
        "Point,Volume,Diameters\nP1,50,240;245;238;242\n",
        "Point,Volume,Diameters\nP1,50 mL,24/24.5/23.8/24.2 cm\n",
        "Point,V (mm3),D,D,D,D\nP1,50000,240,245,238,242\n",
        "Point,Volume,Diameter (mm),,,\nP1,50,240,245,238,242\n",
        "Point,Volume,Diameter (mm),,,\n,,1,2,3,4\nP1,50,240,245,238,242\n",
        "Point,Volume,Diameter (cm),,,\n,,D1,D2,D3,D4\nP1,50,24,24.5,23.8,24.2\n",
        "Point,Volume,D1,D2,D3,D4\n,mL,cm,cm,cm,cm\nP1,50,24,24.5,23.8,24.2\n",
        "Point,Volume,Reading 1,Reading 2,Reading 3,Reading 4\nP1,50,240,245,238,242\n",
        "Point;Volume;Mean diameter (mm)\nP1;50,0;241,250\n",
        "Sand volume: 50 mL\nPoint,Mean diameter (mm)\nP1,241.25\n",
        "Sand volume (mL),50\nPoint,Mean diameter (mm)\nP1,241.25\n",
    ],
)
def test_one_sand_patch_however_it_is_laid_out(tmp_path, content):
    outcome = imported(tmp_path, content)
    assert column(outcome, "mtd_mm") == pytest.approx([MTD_50])
    assert column(outcome, "point") == ["P1"]
    assert outcome.warnings == []


def test_both_kinds_in_one_row_in_us_units(tmp_path):
    outcome = imported(
        tmp_path,
        "Station,Offset (ft),Volume (in3),Dia 1 (in),Dia 2 (in),Swings,Temp (°F)\n"
        "12+34.56,6 LT,1.5,7.9,8.1,60 61 62 61 61,50\n",
    )
    (row,) = outcome.rows
    assert row["mtd_mm"] == pytest.approx(25.4 * 6 / (math.pi * 64))
    assert (row["bpn"], row["bpn20"]) == pytest.approx((61, 58))
    assert (row["station_m"], row["offset_m"]) == pytest.approx((376.293888, -1.8288))
    assert row["raw"]["temperature_c"] == pytest.approx(10)
    assert row["raw"]["diameters_mm"] == pytest.approx([200.66, 205.74])


def test_the_rectangle_form(tmp_path):
    content = "Point,V′ (mL),L (mm),W (mm)\n1,4,300,100\n2,,300,100\n"
    outcome = imported(tmp_path, content, volume_ml=40)
    assert column(outcome, "mtd_mm") == pytest.approx([1.2])
    assert "row 3" in outcome.warnings[0].message


@pytest.mark.parametrize(
    ("content", "setting", "answer", "key", "value"),
    [
        ("Point,D (mm)\n1,241.25\n", "volume_ml", 50, "mtd_mm", MTD_50),
        ("Volume,Diameter\n50,24.125\n", "diameter_unit", "cm", "mtd_mm", MTD_50),
        ("Point,MTD\n1,0.2\n", "depth_unit", "in", "mtd_mm", 5.08),
        ("BPN,Temp\n60,41\n", "temperature_unit", "f", "bpn20", 56),
        ("Date,BPN20\n03/04/2025,60\n", "date_order", "day_first", "date", "2025-04-03"),
        ("Point,Tiefe\n1,0.9\n", "mapping", '{"tiefe": "mtd_mm"}', "mtd_mm", 0.9),
    ],
)
def test_what_the_file_leaves_open_is_asked(tmp_path, content, setting, answer, key, value):
    assert question(tmp_path, content) == setting
    assert imported(tmp_path, content, **{setting: answer}).rows[0][key] == pytest.approx(value)


def test_a_unit_that_alone_is_possible_is_inferred_and_shown(tmp_path):
    outcome = imported(tmp_path, "MTD,BPN,Temp\n0.04,60,77\n")
    assert (outcome.rows[0]["mtd_mm"], outcome.rows[0]["bpn20"]) == pytest.approx((1.016, 62))
    assert (outcome.inferred["depth_unit"], outcome.inferred["temperature_unit"]) == ("in", "f")


def test_bad_rows_are_named_and_do_not_sink_the_sheet(tmp_path):
    rows = [
        "A,60,61,62,61,61,25",
        "B,60,61,66,61,61,25",
        "C,60,6l,62,61,61,25",
        "D,60,61,62,,,25",
        "E,60,61,62,61,61,45",
        "F,60,61,62,61,61,",
        "G,,,,,,",
        "H,60,61,62,61,61,25,5",
        "I,60,61,62,61,61,mild",
        "J,60,61,6",
    ]
    outcome = imported(tmp_path, SWINGS + "\n".join(rows))
    assert column(outcome, "point") == ["A", "E", "F", "I"]
    assert column(outcome, "bpn20") == [63, None, None, None]
    assert {w.message.split(": ")[0].split()[-1]: w.code for w in outcome.warnings} == {
        "3": "swings_disagree",
        "4": "bad_cell",
        "5": "too_few_swings",
        "6": "no_bpn20",
        "7": "no_bpn20",
        "8": "no_reading",
        "9": "bad_row",
        "10": "bad_cell",
        "11": "bad_row",
    }


def test_a_sheet_with_no_usable_row_is_refused_with_the_cause(tmp_path):
    with pytest.raises(CannotAnalyse, match="row 2: The swings run from 50 to 61"):
        imported(tmp_path, SWINGS + "A,50,61,61,61,61,20\n")


def test_unquoted_decimal_commas_never_read_as_whole_numbers(tmp_path):
    with pytest.raises(CannotAnalyse, match="3 cells under 2 headings"):
        imported(tmp_path, "Point,MTD (mm)\nA,1,25\nB,1,31\nC,1,08\n")


def test_swings_count_in_their_own_order(tmp_path):
    content = "Swing 6,Swing 5,Swing 4,Swing 3,Swing 2,Swing 1\n60,60,60,60,60,70\n"
    assert column(imported(tmp_path, content), "bpn") == [60]


def test_the_projects_own_temperature_table(tmp_path):
    settings = {"temperature_c": 15, "temperature_table": "[[10, -4], [30, 4]]"}
    assert column(imported(tmp_path, "Point,PTV\n1,60\n", **settings), "bpn20") == [58]


def test_raw_readings_outrank_the_sheets_own_arithmetic(tmp_path):
    outcome = imported(tmp_path, "Volume,D (mm),MTD (mm)\n50,241.25,0.55\n")
    assert column(outcome, "mtd_mm") == pytest.approx([MTD_50])
    assert [warning.code for warning in outcome.warnings] == ["sheet_differs"]


def test_stacked_tables_each_have_their_own_header_and_titles(tmp_path):
    outcome = imported(
        tmp_path,
        "Road:,A1,Date:,23/04/2025\nOperator: Sample technician\n\n"
        + SAND
        + "\nRoad: B2\n"
        + SWINGS
        + "P1,60,61,62,61,61,20\nP2,50,50,50,50,50,20\n",
    )
    assert column(outcome, "site") == ["A1", "B2", "B2"]
    assert column(outcome, "bpn20") == [None, 61, 50]
    assert column(outcome, "mtd_mm") == [pytest.approx(MTD_50), None, None]
    assert set(column(outcome, "date")) == {"2025-04-23"}
    assert set(column(outcome, "operator")) == {"Sample technician"}


def test_a_test_is_not_a_footer_for_its_operators_name(tmp_path):
    outcome = imported(tmp_path, "Operator,Chainage (m),MTD (mm)\nMax,10,1.1\nMax,,1.1\n")
    assert column(outcome, "station_m") == [10]


def test_every_sheet_of_readings_in_a_workbook(tmp_path):
    day = dt.date(2025, 3, 4)
    sheets = {
        "Cover": [["Site report"], ["Pages", 3]],
        "Sand": [["Point", "Date", "MTD (mm)"], [1, day, 1.094], [2, day, "0,95"]],
        "Pendulum": [["Point", "BPN20"], [1, 62]],
        "Summary": [["Point", "BPN20"], [1, 62]],
    }
    file = workbook_file(tmp_path, sheets)
    outcome = SPEC.run([file])
    assert column(outcome, "sheet") == ["Sand", "Sand", "Pendulum"]
    assert column(outcome, "mtd_mm") == [1.094, 0.95, None]
    assert column(outcome, "date") == ["2025-03-04", "2025-03-04", None]
    assert SPEC.run([file], {"sheet": "Summary"}).values == {"count": 1}


@pytest.mark.parametrize(
    ("cells", "fix"),
    [
        ("-36.85,174.76", (-36.85, 174.76)),
        ("36°51'00\" S,94°15.6' W", (-36.85, -94.26)),
        ("0,0", (None, None)),
        ("174.76,-36.85", (None, None)),
    ],
)
def test_gps_positions(tmp_path, cells, fix):
    (row,) = imported(tmp_path, f"Lat,Lon,BPN20\n{cells},60\n").rows
    assert (row.get("latitude"), row.get("longitude")) == pytest.approx(fix)


@pytest.mark.parametrize(
    "given",
    [
        {"mapping": {"MTD": "depth"}},
        {"mapping": "{not json"},
        {"temperature_table": [[10, 1], [10, 2]]},
        {"quantities": [{"key": "date", "label": "Date", "unit": ""}]},
    ],
)
def test_bad_settings(given):
    with pytest.raises(Refusal) as caught:
        SPEC.parse_settings(given)
    assert caught.value.code == "bad_setting"


def _published(name, key):
    path = outside(f"texture-tables/{name}")
    with path.open() as stream:
        return InputFile.at(path), [float(row[key]) for row in csv.DictReader(stream)]


def test_the_papers_fifty_corrections_are_worked_out_again():
    file, published = _published("bpn_table_8.csv", "bpn_20c")
    outcome = SPEC.run([file], {"mapping": {"bpn_20c": "ignore"}})
    assert len(published) == 50
    assert column(outcome, "bpn20") == pytest.approx(published)
    assert column(SPEC.run([file]), "bpn20") == published


def test_the_papers_sand_patch_depths_and_not_its_networks():
    file, published = _published("mtd_tables_4_5_6.csv", "mtd_sand_mm")
    assert column(SPEC.run([file]), "mtd_mm") == published


@pytest.mark.parametrize("grid", ["Easting,Northing", "E (m),N (m)", "X,Y"])
def test_grid_coordinates_are_said_to_place_nothing(tmp_path, grid):
    sheet = f"Point,{grid},MTD (mm)\nP1,530000.5,6782560.2,1.1\n"
    confirmed = dict.fromkeys(grid.split(","), "ignore")
    assert [w.code for w in imported(tmp_path, sheet, mapping=confirmed).warnings] == [
        "grid_not_read"
    ]
    assert not imported(tmp_path, sheet.replace("Point", "Chainage").replace("P1", "100")).warnings
