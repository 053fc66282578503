"""A GeoPackage with a layer for each kind of geometry, as a GIS wants them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import shapely

from roadqa.results.exports.grid import Grid
from roadqa.results.queries.naming import Namer
from roadqa.results.queries.network import Network, network_of
from roadqa.results.queries.selection import Selection
from roadqa.results.rollup.rows import as_frame

LAYERS = {"Point": "points", "LineString": "lines", None: "unplaced"}
BLOCK_BYTES = 256 * 1024


def geopackage_parts(selection: Selection, grid: Grid) -> Iterator[bytes]:
    network, begun = network_of(selection.project), set()
    with TemporaryDirectory() as folder:
        path = Path(folder, "measurements.gpkg")
        for rows in grid.rows(selection):
            for kind, part, shapes in by_geometry(rows, grid, network):
                if len(part):
                    _write(path, grid, kind, part, shapes, append=kind in begun)
                    begun.add(kind)
        if not begun:
            nothing = Namer(selection.project)(as_frame([]))
            _write(path, grid, "Point", nothing, np.array([], object), append=False)
        with path.open("rb") as stream:
            yield from iter(partial(stream.read, BLOCK_BYTES), b"")


def by_geometry(
    rows: pl.DataFrame, grid: Grid, network: Network
) -> Iterator[tuple[str | None, pl.DataFrame, np.ndarray | None]]:
    vertices = grid.vertices(rows, network)
    numbers = vertices["index"].rle_id().to_numpy()
    lines = shapely.linestrings(vertices["x", "y"].to_numpy(), indices=numbers)
    yield "LineString", rows.filter(network.drawable()), np.asarray(lines)
    others = rows.filter(~network.drawable().fill_null(False))
    spots = pl.DataFrame(grid.spots(others))
    points = shapely.points(spots.drop_nulls().to_numpy())
    yield "Point", others.filter(spots["x"].is_not_null()), np.asarray(points)
    yield None, others.filter(spots["x"].is_null()), None


def _write(
    path: Path,
    grid: Grid,
    kind: str | None,
    rows: pl.DataFrame,
    shapes: np.ndarray | None,
    append: bool,
) -> None:
    # Imported here, since GDAL is large and few requests need it.
    from pyogrio.raw import write

    filled = rows.with_columns(pl.selectors.integer().fill_null(0).cast(pl.Int64))
    write(
        path,
        None if shapes is None else shapely.to_wkb(shapes),
        [column.to_numpy() for column in filled],
        rows.columns,
        field_mask=[column.is_null().to_numpy() for column in rows],
        layer=LAYERS[kind],
        driver="GPKG",
        geometry_type=kind,
        crs=kind and grid.definition,
        append=append,
        # Older GDAL, as in long-term QGIS releases, warns about 1.4.
        dataset_options=None if path.exists() else {"VERSION": "1.2"},
    )
