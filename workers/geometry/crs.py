"""Coordinate systems: naming, finding and checking them."""

import re
from functools import cache, lru_cache

import numpy as np
from pyproj import CRS, Proj, Transformer
from pyproj.database import CRSInfo, query_crs_info
from pyproj.enums import PJType
from pyproj.exceptions import ProjError

from workers.refusals import NeedsAnswer

WGS84_CODE = "EPSG:4326"
# Agencies stretch a zone over their whole network, well past its published area.
AREA_MARGIN_DEG = 3.0
OWN_AREA_MARGIN_DEG = 0.1
LONGEST_DEFINITION = 20_000

_CODE = re.compile(r"(?:(?:.*[:/#])?(EPSG|ESRI)(?:[:/][\d.]*[:/]|[:/_ -]*))?(\d{4,6})", re.I)
_LONLAT = re.compile(r"(.*[:/])?CRS:?84|WGS[ -]?84", re.I)
_WKT = re.compile(r"[A-Z_]+\s*\[")
_NAMES_A_FILE = re.compile(r"PARAMETERFILE|grids|init\s*=|file\s*=", re.I)


def unknown_crs(text: str) -> NeedsAnswer:
    return NeedsAnswer(
        "unknown_crs",
        f"“{text[:60]}” is not a known map coordinate system. Give its EPSG code, such as "
        "EPSG:27700; the designer or surveyor will have it.",
        "crs",
    )


@lru_cache(maxsize=256)
def parse_crs(text: str) -> CRS:
    """From a code, an exact name or WKT. PROJ's own loose matching would accept a typing slip."""
    try:
        crs = CRS.from_user_input(_definition(text.strip())).to_2d()
    except ProjError:
        raise unknown_crs(text) from None
    if not (crs.is_projected or crs.is_geographic):
        raise unknown_crs(text)
    return crs


def _definition(text: str) -> str:
    if len(text) > LONGEST_DEFINITION or _NAMES_A_FILE.search(text):
        raise unknown_crs(text)
    if _WKT.match(text):
        return text
    if code := _CODE.fullmatch(text):
        return f"{(code[1] or 'EPSG').upper()}:{code[2]}"
    if _LONLAT.fullmatch(text):
        return WGS84_CODE
    for info in _catalogue():
        if info.name.casefold() == text.casefold():
            return _code(info)
    raise unknown_crs(text)


@lru_cache(maxsize=256)
def tidy_crs(text: str) -> str:
    """The system's code where it has one, and otherwise its definition."""
    authority = parse_crs(text).to_authority(min_confidence=90)
    return ":".join(authority) if authority and authority[0] in ("EPSG", "ESRI") else text.strip()


def crs_name(text: str) -> str:
    return parse_crs(text).name


def crs_area(text: str) -> str:
    """Where the system is meant to be used, in words."""
    area = parse_crs(text).area_of_use
    return area.name if area and area.name != "undefined" else ""


def is_in_own_area(text: str, x: float, y: float) -> bool:
    """Stricter than `to_lonlat`, for warning a person who is choosing among systems."""
    crs = parse_crs(text)
    try:
        lon, lat = Proj(crs)(x, y, inverse=True) if crs.is_projected else (x, y)
    except ProjError:
        return False
    is_on_earth = abs(lon) <= 360 and abs(lat) <= 90
    return is_on_earth and bool(_within(_area(text), lon, lat, OWN_AREA_MARGIN_DEG))


def metres_per_unit(text: str) -> float:
    return parse_crs(text).axis_info[0].unit_conversion_factor


@lru_cache(maxsize=64)
def _transformer(text: str) -> Transformer:
    try:
        return Transformer.from_crs(parse_crs(text), WGS84_CODE, always_xy=True)
    except ProjError:
        raise unknown_crs(text) from None


def to_lonlat(text: str, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Refuses coordinates that cannot belong to the system."""
    lon, lat = _transformer(text).transform(x, y)
    if _belongs(text, lon, lat):
        return lon, lat
    swapped = _belongs(text, *_transformer(text).transform(y, x))
    remedy = (
        "They would fit with the two coordinates the other way round: check the export's order."
        if swapped
        else "Choose the system that the road was drawn in."
    )
    raise NeedsAnswer(
        "outside_crs_area",
        f"The coordinates ({x[0]:.10g}, {y[0]:.10g}) lie far outside the area of "
        f"{crs_name(text)}. {remedy}",
        "crs",
    )


def from_lonlat(text: str, lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not _belongs(text, lon, lat):
        message = f"The road lies far outside the area of {crs_name(text)}. Choose another system."
        raise NeedsAnswer("outside_crs_area", message, "crs")
    return onto_grid(text, lon, lat)


def onto_grid(text: str, lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Easting first. A position that the system cannot hold is not finite."""
    return _transformer(text).transform(lon, lat, direction="INVERSE")


def utm_code(lon: float, lat: float) -> str:
    return f"EPSG:{(32601 if lat >= 0 else 32701) + int((lon + 180) % 360 // 6)}"


def _belongs(text: str, lon: np.ndarray, lat: np.ndarray) -> bool:
    if not ((np.abs(lon) <= 360) & (np.abs(lat) <= 90)).all():
        return False
    return bool(_within(_area(text), lon, lat, AREA_MARGIN_DEG).any())


@lru_cache(maxsize=256)
def _area(text: str) -> tuple[float, float, float, float]:
    area = parse_crs(text).area_of_use
    return area.bounds if area else (-180, -90, 180, 90)


def _within(
    bounds: tuple[float, ...], lon: np.ndarray | float, lat: np.ndarray | float, margin: float
) -> np.ndarray:
    west, south, east, north = bounds
    width = east - west if east > west else east - west + 360
    across = np.mod(lon - west + margin, 360) <= width + 2 * margin
    return across & (lat >= south - margin) & (lat <= north + margin)


@cache
def _catalogue() -> list[CRSInfo]:
    return query_crs_info("EPSG", [PJType.PROJECTED_CRS, PJType.GEOGRAPHIC_2D_CRS])


def _code(info: CRSInfo) -> str:
    return f"{info.auth_name}:{info.code}"


@cache
def _search_texts() -> list[tuple[str, str, CRSInfo]]:
    return [
        (
            f"{_code(info)} {info.name}".casefold(),
            getattr(info.area_of_use, "name", "").lower(),
            info,
        )
        for info in _catalogue()
    ]


def search_crs(text: str, limit: int = 20) -> list[tuple[str, str]]:
    """Codes and names that hold every word typed. A match in the name beats one in the area."""
    words = text[:200].casefold().replace("epsg:", " ").split()
    found = [
        (info.code not in words, sum(word not in title for word in words), len(title), info)
        for title, area, info in _search_texts()
        if words and all(word in title or word in area for word in words)
    ]
    found.sort(key=lambda match: match[:3])
    return [(_code(info), info.name) for *_, info in found[:limit]]


def grids_at(lon: float, lat: float) -> list[tuple[str, str]]:
    """Codes and names of the map grids meant for a place, the most local first."""
    found = [
        ((area.east - area.west) % 360.001 * (area.north - area.south), _code(info), info.name)
        for info in _catalogue()
        if info.type == PJType.PROJECTED_CRS
        and (area := info.area_of_use)
        and _within(area.bounds, lon, lat, OWN_AREA_MARGIN_DEG)
    ]
    return [(code, name) for _, code, name in sorted(found)]
