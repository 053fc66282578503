"""Which centreline format a file is in. Its content decides, since names are often wrong."""

import re
from enum import StrEnum
from pathlib import PurePosixPath

from workers.contract import InputFile
from workers.formats import zips

HEAD_BYTES = 65_536
SHAPEFILE_CODE = (9994).to_bytes(4, "big")
INDEX_SUFFIXES = {".shx", ".sbn", ".sbx"}


class RoadKind(StrEnum):
    LANDXML = "LandXML"
    GEOJSON = "GeoJSON"
    KML = "KML"
    GPX = "GPX"
    SHAPEFILE = "Shapefile"
    GEOPACKAGE = "GeoPackage"
    ZIP = "Zipped"


XML_ROOTS = {b"landxml": RoadKind.LANDXML, b"kml": RoadKind.KML, b"gpx": RoadKind.GPX}
ZIPPED_SUFFIXES = {".shp", ".kml", ".gpkg", ".geojson"}
# With sorted keys, "type" comes after all the coordinates.
GEOJSON_SIGN = re.compile(rb'"type"\s*:\s*"Feature|"(coordinates|features)"\s*:\s*\[', re.I)


def kind_of(file: InputFile) -> RoadKind | None:
    head = file.head(HEAD_BYTES)
    if head.startswith(SHAPEFILE_CODE):
        # Its indexes start in the same way.
        return None if file.suffix in INDEX_SUFFIXES else RoadKind.SHAPEFILE
    if head.startswith(b"SQLite format 3\0"):
        return RoadKind.GEOPACKAGE if head[68:70] == b"GP" or file.suffix == ".gpkg" else None
    if head.startswith(zips.SIGNATURE):
        return RoadKind.ZIP if file.suffix == ".kmz" or _zip_holds_lines(file) else None
    # Markup is ASCII, so without its zeros and byte order mark UTF-16 reads like UTF-8.
    return _text_kind(head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n"))


def _text_kind(head: bytes) -> RoadKind | None:
    if head.startswith(b"{"):
        return RoadKind.GEOJSON if GEOJSON_SIGN.search(head) else None
    root = re.search(rb"<(?:[\w.-]{1,40}:)?(landxml|kml|gpx)[\s>/]", head.lower())
    return XML_ROOTS[root[1]] if root and head.startswith(b"<") else None


def _zip_holds_lines(file: InputFile) -> bool:
    names = zips.member_names(file.path) or []
    return any(PurePosixPath(name).suffix.lower() in ZIPPED_SUFFIXES for name in names)
