"""Whatever is done to a sheet, the answer is rows of plain JSON or a refusal, never a crash."""

import contextlib

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.workers.formats.table_files import text_file
from tests.workers.texture.readings.importing import imported
from workers.refusals import Refusal
from workers.texture.readings.spec import SPEC

HEADINGS = [
    *("Point", "Date", "From", "To (km)", "Chainage", "Offset", "Side", "Lat", "Lon", "GPS"),
    *("D1", "D2 (in)", "Volume", "V′", "Length", "Width", "Swings", "Temp", "MTD", "bpn_10c"),
    *("BPN20", "MPD LWP", "MPD", "IRI", "Quantity", "Value", "Unit", "Remarks", "Accuracy", ""),
]
CELLS = [
    *("", "0", "1", "-3", "25", "240", "0.9", "1,5", "1e308", "1e-320", "NaN", "x", "²", "٣"),
    *("60 61 60 61 60", "1+234", "12+34", "1.5 L", "23/04/2025", "MPD", "IRI", "mm", "in/mi"),
    *("Mean", "Road: A1", "Volume:", '"', "#", "°", "1 km", "61.1 21.5", "MTD", "Point"),
]
OWN = [{"key": "iri", "label": "IRI", "unit": "m/km"}]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    header=st.lists(st.sampled_from(HEADINGS), min_size=1, max_size=7),
    rows=st.lists(st.lists(st.sampled_from(CELLS), max_size=7), max_size=6),
    separator=st.sampled_from(",;\t "),
)
def test_a_jumbled_sheet_never_crashes(tmp_path_factory, header, rows, separator):
    folder = tmp_path_factory.mktemp("jumble")
    content = "\n".join(separator.join(cells) for cells in [header, *rows]) + " "
    look = SPEC.recognise([text_file(folder, content)])
    assert look is None or list(look.facts["mapping"]) == look.columns
    with contextlib.suppress(Refusal):
        outcome = imported(folder, content, quantities=OWN, volume_ml=25, chainage_unit="m")
        assert outcome.values["count"] == len(outcome.rows) > 0
