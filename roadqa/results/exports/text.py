"""CSV and GeoJSON, which are streamed."""

import codecs
import json
from collections.abc import Iterator

import polars as pl

from roadqa.results.exports.grid import Grid
from roadqa.results.queries.network import Network, network_of
from roadqa.results.queries.selection import Selection
from workers.formats.csv_output import inert
from workers.geometry.crs import WGS84_CODE

_POSITION = pl.format("[{},{}]", "x", "y")


def csv_parts(selection: Selection, grid: Grid) -> Iterator[bytes]:
    # Without the mark, Excel reads the file in the computer's own code page.
    yield codecs.BOM_UTF8 + ",".join(grid.columns).encode() + b"\r\n"
    for rows in grid.rows(selection):
        texts = (_inert(column) for column in rows.select(pl.col(pl.String)))
        safe = rows.with_columns(texts)
        yield safe.write_csv(include_header=False, line_terminator="\r\n").encode()


def _inert(texts: pl.Series) -> pl.Series:
    # Every station is a text of its own, and none need be looked at in Python.
    doubtful = texts.filter(~texts.str.contains("^[0-9A-Za-z]")).unique()
    changed = {text: safe for text in doubtful if (safe := inert(text) or None) != text}
    return texts.replace(changed) if changed else texts


def geojson_parts(selection: Selection, grid: Grid) -> Iterator[bytes]:
    network, separator = network_of(selection.project), ""
    yield f'{{"type":"FeatureCollection",{_crs_member(grid)}"features":[\n'.encode()
    for rows in grid.rows(selection):
        if len(rows):
            yield (separator + ",\n".join(features_of(rows, grid, network))).encode()
            separator = ",\n"
    yield b"\n]}\n"


def _crs_member(grid: Grid) -> str:
    """RFC 7946 dropped it, but GDAL, QGIS and ArcGIS still read it."""
    if grid.definition == WGS84_CODE:
        return ""
    name = grid.crs if "[" in grid.crs else f"urn:ogc:def:crs:{grid.crs.replace(':', '::')}"
    return f'"crs":{json.dumps({"type": "name", "properties": {"name": name}})},'


def features_of(rows: pl.DataFrame, grid: Grid, network: Network) -> list[str]:
    lines = grid.vertices(rows, network).select("index", at=_POSITION).group_by("index").agg("at")
    line = '{"type":"LineString","coordinates":[' + pl.col("at").list.join(",") + "]}"
    point = '{"type":"Point","coordinates":' + _POSITION + "}"
    feature = pl.concat_str(
        *(pl.lit('{"type":"Feature","id":'), "id"),
        *(pl.lit(',"geometry":'), pl.coalesce(line, point, pl.lit("null"))),
        *(pl.lit(',"properties":'), pl.struct(grid.columns).struct.json_encode(), pl.lit("}")),
    )
    placed = rows.with_columns(grid.spots(rows)).with_row_index()
    joined = placed.join(lines, "index", "left", maintain_order="left")
    return joined.select(feature).to_series().to_list()
