import pytest

from tests.outside_data import outside
from tests.workers.formats.table_files import text_file
from workers.contract import InputFile
from workers.texture.readings.columns import column_names, propose_mapping, signature
from workers.texture.readings.spec import SPEC

HEADINGS = {
    "point": ["Test No.", "Point ID", "Location", "#", "Slab", "Core No."],
    "date": ["Date", "Test date", "Date (dd/mm/yyyy)", "survey_date", "Date tested"],
    "station": ["Chainage (km)", "Sta.", "station_m", "CH"],
    "from_station": ["From (m)", "Start chainage", "chainage_from_m", "Begin MP"],
    "diameter": ["D1", "d_2_mm", "Dia. 3 (in)", "Diameters", "Diameter C", "Reading 1 (mm)"],
    "volume": ["Sand volume (mL)", "V (cm³)", "volume_ml", "Volume of sand"],
    "swing": ["Swing 1", "BPN 5", "PTV2", "swings", "R3", "s1"],
    "temperature": ["Temp (°C)", "temperature_c", "Wet surface temperature", "T (F)"],
    "mtd_mm": ["MTD", "Mean texture depth (mm)", "Texture depth", "mtd_sand_mm"],
    "bpn": ["BPN", "Mean PTV", "bpn_10c", "British Pendulum Number", "BPN uncorrected"],
    "bpn20": ["BPN20", "bpn_20c", "Corrected PTV", "BPN at 68 °F", "BPN (20°C)"],
    "mpd_mm": ["MPD LWP (mm)", "mean_profile_depth", "LeftMPD"],
    "ignore": ["SMTD", "Sensor measured texture depth", "ETD", "MPD std dev", "Air temp", "Mean"],
}


@pytest.mark.parametrize(
    ("heading", "role"), [(heading, role) for role in HEADINGS for heading in HEADINGS[role]]
)
def test_proposed_role(heading, role):
    assert propose_mapping([heading]) == {heading: role}


def test_a_mean_gives_way_to_the_readings_it_came_from():
    mapping = propose_mapping(["D1", "D2", "Mean diameter", "MPD", "MPD LWP", "MPD RWP"])
    assert [name for name in mapping if mapping[name] == "ignore"] == ["Mean diameter", "MPD"]


def test_a_survey_firms_texture_depth_is_not_taken_for_mtd():
    assert propose_mapping(["From", "To", "Texture depth (mm)"])["Texture depth (mm)"] == "ignore"


@pytest.mark.parametrize("heading", ["IRI", "iri_m_km", "IRI LWP (in/mi)", "Mean IRI right"])
def test_an_organisations_own_quantity(heading):
    own = [{"key": "roughness", "label": "International Roughness Index", "unit": "m/km"}]
    assert propose_mapping([heading, "IRI std dev"], own) == {
        heading: "roughness",
        "IRI std dev": "ignore",
    }


def test_signature_ignores_case_spacing_and_order_but_not_units():
    assert signature(["Test point", "MTD (mm)"]) == signature(["mtd(MM) ", "TEST_POINT"])
    assert signature(["MTD (mm)"]) != signature(["MTD (in)"])


def test_repeated_and_blank_headings_get_names_of_their_own():
    assert column_names(["D", "d", ""]) == ["D", "d #2", "Column 3"]


@pytest.mark.parametrize(
    ("content", "confidence"),
    [
        ("Point,MTD\n1,0.8\n", 0.8),
        ("From,To,Value\n0,10,0.8\n", 0.8),
        ("Alpha,Beta\n1,2\n", 0.3),
        ("Distance_m,Profile_mm\n0,1\n0.001,2\n", 0.3),
        ("t,d\n0,79\n1,80\n", 0.3),
        ("1,2,3\n4,5,6\n", None),
        ("Dear all,\nthe survey is late, sorry.\n", None),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0", None),
    ],
)
def test_recognition(tmp_path, content, confidence):
    look = SPEC.recognise([text_file(tmp_path, content)])
    assert (look and look.confidence) == confidence


def test_an_inspection_holds_what_the_mapping_page_needs(tmp_path):
    look = SPEC.recognise([text_file(tmp_path, "Road: A1\nPoint,BPN\n" + "P1,60\n" * 20)])
    assert (look.kind, look.columns) == ("Pendulum sheet", ["Point", "BPN"])
    assert look.preview == [["P1", "60"]] * 8
    assert look.facts["mapping"] == {"Point": "point", "BPN": "bpn"}


def test_a_licence_that_comes_with_a_delivery_is_no_table():
    assert SPEC.recognise([InputFile(outside("roads/m3/LICENCE"), "LICENCE")]) is None
