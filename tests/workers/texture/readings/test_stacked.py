"""Sheets with one diameter or swing to a row."""

import math

import pytest

from tests.workers.texture.readings.importing import column, imported, question
from workers.refusals import CannotAnalyse

DIAMETERS = (
    "Point;Diameter no;Diameter (mm);Volume (mL)\n"
    "A;1;240;50\nA;2;245,5;50\nA;3;237,5;50\nA;4;242;50\nB;1;199;25\nB;2;201;25\n"
)


def test_diameters_at_one_spot_are_asked_about(tmp_path):
    assert question(tmp_path, DIAMETERS) == "row_holds"
    assert len(imported(tmp_path, DIAMETERS, row_holds="test").rows) == 6
    outcome = imported(tmp_path, DIAMETERS, row_holds="reading")
    expected = [200_000 / (math.pi * 241.25**2), 100_000 / (math.pi * 200**2)]
    assert column(outcome, "mtd_mm") == pytest.approx(expected)
    assert column(outcome, "row") == [2, 6]


@pytest.mark.parametrize(
    "heading", ["Point,Diameter (mm)\nA,200\nB", "Point,Mean D (mm)\nA,200\nA"]
)
def test_a_diameter_for_each_spot_or_a_mean_is_a_test(tmp_path, heading):
    assert len(imported(tmp_path, f"{heading},210\n", volume_ml=25).rows) == 2


@pytest.mark.parametrize(
    "heading", ["Swing no,PTV", "Swing #,BPN", "Swing number,Reading", "Run,Swing"]
)
@pytest.mark.parametrize("repeats", [True, False])
def test_swings_down_the_page_are_one_test(tmp_path, heading, repeats):
    lines = [f"Chainage,Temp (°C),{heading}"]
    for place, swings in (("0+150,10", (60, 61, 62, 61, 61)), ("0+250,20", (50, 50, 51, 52, 52))):
        lines += [f"{place if repeats or n == 1 else ','},{n},{s}" for n, s in enumerate(swings, 1)]
    outcome = imported(tmp_path, "\n".join(lines))
    assert column(outcome, "station_m") == [150, 250]
    assert column(outcome, "bpn20") == [58, 51]
    assert outcome.inferred["row_holds"] == "reading"


def test_a_test_of_endless_rows_is_refused(tmp_path):
    with pytest.raises(CannotAnalyse, match="rows 2 to 52"):
        imported(tmp_path, "Point,Swing\n" + "A,60\n" * 51)


def test_five_pendulum_numbers_at_one_spot_are_asked_about(tmp_path):
    sheet = "Point,PTV,Temp (°C)\n" + "".join(f"A,{bpn},20\n" for bpn in (60, 61, 62, 61, 61))
    assert question(tmp_path, sheet) == "row_holds"
    assert column(imported(tmp_path, sheet, row_holds="reading"), "bpn20") == [61]
    assert len(imported(tmp_path, sheet, row_holds="test").rows) == 5
