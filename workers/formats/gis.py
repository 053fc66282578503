"""Lines from Shapefiles and GeoPackages.

GDAL picks its driver by a file's content, and some drivers open further files and addresses. So
it sees only copies under fixed names in an empty folder, whose signatures have been checked.
"""

import shutil
import sqlite3
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

import numpy as np
import pyogrio
import shapely
from pyogrio import errors

from workers.contract import InputFile, Notice
from workers.formats import road_limits as limits
from workers.formats import road_lines as lines
from workers.formats.faults import damaged
from workers.formats.shapefile_parts import COMPANIONS
from workers.geometry.crs import LONGEST_DEFINITION, WGS84_CODE

# A line this small is no road in metres or feet, so its numbers can only be degrees.
WIDEST_IN_DEGREES = 5
TAKEN_AS_DEGREES = Notice(
    "crs_inferred",
    "The file names no coordinate system. Its numbers can only be degrees, and were read as "
    "WGS 84 longitude and latitude.",
)
LINE_TABLES = """
    SELECT table_name FROM gpkg_geometry_columns JOIN sqlite_master
    ON lower(name) = lower(table_name) AND type = 'table' AND rootpage > 0
    WHERE geometry_type_name NOT LIKE '%POINT' AND geometry_type_name NOT LIKE '%POLYGON'
    LIMIT 1000
"""
CORE_TABLES_THAT_RUN_SQL = """
    SELECT 1 FROM sqlite_master WHERE type IN ('table', 'view') AND NOT rootpage > 0
    AND name LIKE 'gpkg!_%' ESCAPE '!'
"""


def read_shapefile(file: InputFile, others: Sequence[InputFile]) -> list[lines.Candidate]:
    _check_whole(file)
    with _copied(file, "lines.shp", "it, its .dbf or its .prj") as copy:
        for companion in _companions(file, others):
            limits.check_size(companion.name, companion.path.stat().st_size)
            shutil.copyfile(companion.path, copy.with_suffix(companion.suffix))
        _respell(copy.with_suffix(".prj"))
        # The index holds nothing of its own, and GDAL can make it again.
        pyogrio.set_gdal_config_options({"SHAPE_RESTORE_SHX": True})
        return _read_layer(str(copy), None, PurePath(file.name).stem)


def read_geopackage(file: InputFile) -> list[lines.Candidate]:
    with _copied(file, "lines.gpkg", "its tables") as copy:
        with closing(sqlite3.connect(copy)) as database:
            if database.execute(CORE_TABLES_THAT_RUN_SQL).fetchone():
                raise damaged(file, "its list of layers is not a plain table")
            layers = [name for (name,) in database.execute(LINE_TABLES)]
        return [found for layer in layers for found in _read_layer(f"GPKG:{copy}", layer, layer)]


@contextmanager
def _copied(file: InputFile, name: str, parts: str) -> Iterator[Path]:
    failures = (errors.DataSourceError, errors.DataLayerError, shapely.errors.ShapelyError)
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        try:
            yield Path(shutil.copyfile(file.path, Path(folder, name)))
        # The last is how pyogrio reports a coordinate system that is not text.
        except (*failures, sqlite3.Error, ValueError, LookupError, UnboundLocalError):
            raise damaged(file, f"{parts} cannot be read") from None


def _respell(definition: Path) -> None:
    """pyogrio fails on a coordinate system whose name is not in UTF-8."""
    if definition.exists():
        with definition.open(encoding="utf-8", errors="replace") as stream:
            wkt = stream.read(LONGEST_DEFINITION)
        definition.write_text(wkt, "utf-8")


def _check_whole(file: InputFile) -> None:
    stated = 2 * int.from_bytes(file.head(28)[24:], "big")
    if (size := file.path.stat().st_size) < max(stated, 100):
        raise damaged(file, f"it has {size:,} of its {max(stated, 100):,} bytes")


def _companions(file: InputFile, others: Sequence[InputFile]) -> list[InputFile]:
    """Those sent with the file and, where it lies under its own name, those beside it."""
    beside = file.path.parent.iterdir() if file.path.name == file.name else ()
    stem = PurePath(file.name).with_suffix("").as_posix().lower()
    wanted = {stem + suffix for suffix in COMPANIONS}
    found = [*map(InputFile.at, beside), *others]
    return [other for other in found if other.name.lower() in wanted and other.path.is_file()]


def _read_layer(source: str, layer: str | None, label: str) -> list[lines.Candidate]:
    info = pyogrio.read_info(source, layer=layer, force_feature_count=True)
    limits.check_limit(label, info["features"], limits.MOST_LINES, "features")
    columns = lines.name_fields(info["fields"])
    meta, _, shapes, values = pyogrio.raw.read(source, layer=layer, columns=columns, force_2d=True)
    if shapes is None:
        return []
    if len(shapes) < info["features"]:
        raise ValueError("features are missing")
    # A point takes 16 bytes, and the margin allows for each feature's header.
    limits.check_limit(
        label, sum(map(len, filter(None, shapes))) / 17, limits.MOST_POINTS, "points"
    )
    features = [
        lines.LineFeature(lines.name_in(dict(zip(meta["fields"], row, strict=True))), _parts(shape))
        for shape, *row in zip(shapely.from_wkb(shapes, on_invalid="ignore"), *values, strict=True)
    ]
    crs = None if "undefined" in (meta["crs"] or "undefined").lower()[:40] else meta["crs"]
    if crs is None and _only_degrees_fit(features):
        return lines.line_candidates(features, label, WGS84_CODE, [TAKEN_AS_DEGREES])
    return lines.line_candidates(features, label, crs)


def _parts(shape: shapely.Geometry | None) -> list[np.ndarray]:
    parts = shapely.get_parts(shapely.get_parts(shape))
    return [shapely.get_coordinates(part) for part in parts if part.geom_type == "LineString"]


def _only_degrees_fit(features: Sequence[lines.LineFeature]) -> bool:
    spans = (np.ptp(part, axis=0).max() for each in features for part in each.parts if len(part))
    return lines.could_be_degrees(features) and all(span < WIDEST_IN_DEGREES for span in spans)
