import math

import pytest

from tests.workers.geometry.road.files import (
    alignment,
    landxml,
    length_m,
    line,
    refusal,
    run,
    saved,
)
from workers.formats import road_limits
from workers.geometry.road.method import list_alignments

NORTH_100 = line("0 0", "100 0")
ENDS = "<Start>100 0</Start><End>200 100</End>"
QUARTER = f'<Curve rot="cw">{ENDS}<Center>100 100</Center></Curve>'
# From a straight to a radius of 300 m in 100 m, by the clothoid's series.
SPIRAL = (
    '<Spiral length="100" radiusStart="INF" radiusEnd="300" rot="ccw" spiType="clothoid">'
    "<Start>0 0</Start><PI>0 66.764</PI><End>5.5445 99.7226</End></Spiral>"
)


@pytest.fixture
def design(tmp_path):
    def write(elements, unit="meter", extra="", **details):
        return saved(tmp_path, "road.xml", landxml(alignment(elements, **details), unit, extra))

    return write


def row_at(outcome, station):
    return next(row for row in outcome.rows if abs(row["station"] - station) < 1e-3)


@pytest.mark.parametrize(
    "curve",
    [
        QUARTER,
        f'<Curve rot="CW" radius="100">{ENDS}</Curve>',
        f"<Curve>{ENDS}<Center>100 100</Center><PI>200 0</PI></Curve>",
    ],
)
def test_points_are_northing_first_and_arcs_follow_rot(design, curve):
    outcome = run(design(NORTH_100 + curve))
    assert outcome.values["length_m"] == pytest.approx(100 + 50 * math.pi)
    row = row_at(outcome, 200)
    expected = (100 - 100 * math.cos(1), 100 + 100 * math.sin(1))
    assert (row["easting"], row["northing"]) == pytest.approx(expected, abs=0.003)


def test_loops_and_arcs_of_no_length(design):
    assert length_m(design(QUARTER.replace("cw", "ccw"))) == pytest.approx(150 * math.pi)
    closed = '<Curve rot="cw" length="{}"><Start>100 0</Start><Center>100 10</Center>'
    closed += "<End>99.9999 0</End></Curve>"
    assert length_m(design(NORTH_100 + closed.format(0))) == pytest.approx(100, abs=1e-3)
    assert length_m(design(closed.format(62.83))) == pytest.approx(20 * math.pi, abs=1e-3)


@pytest.mark.parametrize(
    "spiral",
    [
        SPIRAL,
        SPIRAL.replace("<PI>0 66.764</PI>", ""),
        SPIRAL.replace("<End>5.5445 99.7226</End>", ""),
        SPIRAL.replace("INF", "0"),
        SPIRAL.replace("INF", "1e30"),
        SPIRAL.replace("clothoid", "cubic"),
    ],
)
def test_a_clothoid_however_it_is_given(design, spiral):
    row = row_at(run(design(spiral)), 50)
    assert (row["easting"], row["northing"]) == pytest.approx((49.9913, 0.6944), abs=0.003)


@pytest.mark.parametrize(
    ("elements", "cause"),
    [
        (SPIRAL.replace("ccw", "cw"), "away from its End"),
        (SPIRAL.replace("clothoid", "radioid").replace("5.5445", "5.5"), "“radioid” is not supp"),
        (SPIRAL.replace('"300"', '"1e-9"'), "too long for its radius"),
        (QUARTER.replace('"cw"', '"ccw" length="157.08"'), "turns the other way"),
        (QUARTER.replace("100 100</C", "100 90</C"), "same distance from its Center"),
        (NORTH_100 + line("130 0", "200 0"), "element 2 starts 30.00 m"),
        (line("0 0", "NaN 0"), "element 1 (line), its northing “NaN”"),
        ('<Line><Start pntRef="9"/><End>1 1</End></Line>', "the point “9”"),
        ("<Bezier/>", "not known"),
        ("", "no lines or curves"),
        (line("5 5", "5 5"), "no length"),
    ],
)
def test_refuses_geometry_that_does_not_add_up(design, elements, cause):
    assert cause in refusal(design(elements)).message


def test_named_points_chains_and_irregular_lines(design):
    points = (
        '<CgPoints><CgPoint name="1">0 0 7</CgPoint><CgPoint name="2">30 40</CgPoint>'
        '<CgPoint name="3">30 50</CgPoint><CgPoint name="b" pntRef="2"/></CgPoints>'
    )
    elements = (
        '<Line><Start pntRef="1"/><End pntRef="b"/></Line><Chain>2 3</Chain><IrregularLine>'
        "<Start>30 50</Start><End>40 60</End><PntList3D>40 50 1</PntList3D></IrregularLine>"
    )
    assert length_m(design(elements, extra=points)) == pytest.approx(80)


def test_a_straight_that_the_stations_imply(design):
    elements = line("0 0", "100 0", 'staStart="10"') + line("130 0", "200 0", 'staStart="140"')
    assert run(design(elements)).values["end_station_m"] == pytest.approx(210)


@pytest.mark.parametrize(
    ("unit", "metres"), [("foot", 30.48), ("USSurveyFoot", 120000 / 3937), ("millimeter", 0.1)]
)
def test_units(design, unit, metres):
    values = run(design(NORTH_100, unit, attributes='staStart="200"')).values
    assert list(values.values()) == pytest.approx([metres, 2 * metres, 3 * metres], rel=1e-12)


def test_a_unit_is_never_assumed(design):
    assert refusal(design(NORTH_100, "")).code == "unknown_unit"


@pytest.mark.parametrize(
    "place", ['staInternal="1040"', 'staBack="1040"', 'staInternal="40" staBack="1040"']
)
def test_an_equation_however_its_place_is_given(design, place):
    after = f'<StaEquation {place} staAhead="500" staIncrement="decreasing"/>'
    outcome = run(design(NORTH_100, attributes='staStart="1000"', after=after))
    assert [row["station"] for row in outcome.rows if row["distance_m"] == 40] == [1040, 500]
    assert outcome.values["end_station_m"] == 440


def test_one_broken_alignment_leaves_the_others(tmp_path):
    text = landxml(alignment("<Line/>") + alignment(NORTH_100) + alignment(NORTH_100, "A (2)"))
    rows = list_alignments([saved(tmp_path, "a.xml", text)]).rows
    assert [row["name"] for row in rows if not row["refusal"]] == ["A (3)", "A (2)"]


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [("Shift_JIS", "shift_jis"), ("UTF-8", "utf-16"), ("utf-16", "utf-8"), ("UTF-8", "utf-8-sig")],
)
def test_encodings(tmp_path, declared, encoding):
    text = f'<?xml version="1.0" encoding="{declared}"?>' + landxml(alignment(NORTH_100, "本線"))
    assert length_m(saved(tmp_path, "a.xml", text.encode(encoding)), name="本線") == 100


def test_a_terrain_model_is_passed_over_and_does_not_count(design, monkeypatch):
    monkeypatch.setattr(road_limits, "MOST_XML_NODES", 50)
    assert length_m(design(NORTH_100, extra=f"<Surfaces>{'<P>1 2 3</P>' * 99}</Surfaces>")) == 100
    assert refusal(design(NORTH_100 * 20)).code == "too_large"


def test_refuses_entities_and_deep_nesting(tmp_path, design):
    text = '<!DOCTYPE LandXML [<!ENTITY a "b">]>' + landxml(alignment(NORTH_100, "&a;"))
    assert refusal(saved(tmp_path, "a.xml", text)).code == "xml_entities"
    assert "nested" in refusal(design(NORTH_100, extra="<Surfaces>" + "<a>" * 200)).message
