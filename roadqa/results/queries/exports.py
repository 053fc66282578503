"""Measurements as CSV and GeoJSON, a slab at a time. docs/exports.md lists the columns."""

import codecs
from collections.abc import Iterator

import polars as pl

from roadqa.results.queries.naming import COLUMNS, named_rows
from roadqa.results.queries.network import Network, network_of
from roadqa.results.queries.selection import Selection
from workers.formats.csv_output import inert

# About a millimetre.
DEGREE_DECIMALS = 8


def csv_parts(selection: Selection) -> Iterator[bytes]:
    # Without the mark, Excel reads the file in the computer's own code page.
    yield codecs.BOM_UTF8 + ",".join(COLUMNS).encode() + b"\r\n"
    for rows in named_rows(selection):
        texts = (_inert(column) for column in rows.select(pl.col(pl.String)))
        safe = rows.with_columns(texts)
        yield safe.write_csv(include_header=False, line_terminator="\r\n").encode()


def _inert(texts: pl.Series) -> pl.Series:
    changed = {text: safe for text in texts.unique() if (safe := inert(text) or None) != text}
    return texts.replace(changed) if changed else texts


def geojson_parts(selection: Selection) -> Iterator[bytes]:
    network, separator = network_of(selection.project), ""
    yield b'{"type":"FeatureCollection","features":[\n'
    for rows in named_rows(selection):
        if len(rows):
            yield (separator + ",\n".join(_features(rows, network))).encode()
            separator = ",\n"
    yield b"\n]}\n"


def _features(rows: pl.DataFrame, network: Network) -> list[str]:
    numbered = rows.with_row_index()
    lines = _line_strings(numbered.filter(network.drawable()), network)
    point = '{"type":"Point","coordinates":' + _position() + "}"
    geometry = pl.coalesce("line", point, pl.lit("null"))
    feature = pl.concat_str(
        *(pl.lit('{"type":"Feature","id":'), "id"),
        *(pl.lit(',"geometry":'), geometry),
        *(pl.lit(',"properties":'), pl.struct(COLUMNS).struct.json_encode(), pl.lit("}")),
    )
    joined = numbered.join(lines, "index", "left", maintain_order="left")
    return joined.select(feature).to_series().to_list()


def _line_strings(lengths: pl.DataFrame, network: Network) -> pl.DataFrame:
    row, lon, lat = network.lines(lengths)
    vertices = pl.DataFrame({"index": lengths["index"].gather(row), "lon": lon, "lat": lat})
    lines = vertices.select("index", at=_position()).group_by("index").agg("at")
    line = '{"type":"LineString","coordinates":[' + pl.col("at").list.join(",") + "]}"
    return lines.select("index", line=line)


def _position() -> pl.Expr:
    return pl.format("[{},{}]", *(pl.col(name).round(DEGREE_DECIMALS) for name in ("lon", "lat")))
