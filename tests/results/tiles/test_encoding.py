import mapbox_vector_tile
import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from roadqa.results.tiles.encoding import LINE, encode_layer

VERTEX = st.tuples(st.integers(-200, 4300), st.integers(-200, 4300))
PROPERTIES = st.fixed_dictionaries(
    {
        "text": st.none() | st.text(max_size=150),
        "whole": st.none() | st.integers(-(2**40), 2**40),
        "low": st.none() | st.floats(allow_nan=False),
        "high": st.none() | st.floats(allow_nan=False),
    }
)
SCHEMA = {"text": pl.String, "whole": pl.Int64, "low": pl.Float64, "high": pl.Float64}


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.tuples(PROPERTIES, st.lists(VERTEX, min_size=2, max_size=60)), min_size=1))
def test_another_decoder_reads_back_what_was_written(features):
    properties, lines = zip(*features, strict=True)
    row = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    tile = encode_layer("roads", LINE, pl.DataFrame(properties, SCHEMA), row, np.vstack(lines))
    layer = mapbox_vector_tile.decode(tile, default_options={"y_coord_down": True})["roads"]
    assert (layer["version"], layer["extent"]) == (2, 4096)
    assert [each["properties"] for each in layer["features"]] == [
        {key: value for key, value in each.items() if value is not None} for each in properties
    ]
    assert [each["geometry"]["coordinates"] for each in layer["features"]] == [
        [list(vertex) for vertex in line] for line in lines
    ]
