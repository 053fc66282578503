"""A height map in a TIFF, with the scale that its GeoTIFF, ImageJ or resolution tags give."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from tifffile import PHOTOMETRIC, RESUNIT, TiffFile, TiffPage

from workers.contract import InputFile
from workers.formats.cells import parse_number
from workers.formats.jpeg_scans import MOST_SCANS, has_too_many_scans
from workers.formats.scans.preamble import length_unit, stated_in
from workers.formats.scans.shapes import MAX_GRID_POINTS, Grid, cut_short, not_a_scan, refuse_over
from workers.refusals import CannotRead, Refusal

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# The compressions that tifffile gives to libjpeg.
JPEGS = (6, 7, 33007, 34892)
GREY = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
RESOLUTION_UNITS = {RESUNIT.INCH: "in", RESUNIT.CENTIMETER: "cm"}
# What imaging programs write when they know nothing of the scale.
DEFAULT_DPI = (1, 72, 96, 100, 120, 144, 150, 300)
GEOTIFF_UNITS = {9001: "m", 9002: "ft"}
PROJECTED = 1

Steps = tuple[float | None, float | None, str | None]


def is_tiff(file: InputFile) -> bool:
    return file.head(4) in SIGNATURES


def read_tiff(file: InputFile) -> Grid:
    with opened_heights(file) as (tiff, page):
        stored = page.asarray().reshape(page.shape)
        with np.errstate(invalid="ignore"):
            heights = stored.astype(np.result_type(stored, np.float32), copy=False)
        stated = stated_in(page.description.splitlines())
        no_data = parse_number(str(page.tags.valueof("GDAL_NODATA", stated.no_data)))
        if no_data is not None:
            with np.errstate(over="ignore"):
                heights[heights == no_data] = np.nan
        x_step, y_step, xy_unit = _geotiff_steps(page) or _resolution_steps(tiff, page)
        if stated.x_step:
            x_step, y_step, xy_unit = stated.x_step, stated.y_step, stated.xy_unit
        return Grid(
            heights,
            x_step,
            y_step,
            xy_unit,
            # ImageJ's "unit" is that of the pixel size alone.
            unit=length_unit(_gdal_item(page, "unittype"))
            or (None if tiff.is_imagej else stated.unit),
            in_levels=stored.dtype.kind != "f",
            level_height=parse_number(_gdal_item(page, "scale")),
        )


@contextmanager
def opened_heights(file: InputFile) -> Iterator[tuple[TiffFile, TiffPage]]:
    try:
        with TiffFile(file.path) as tiff:
            _refuse_unfit(file, tiff, tiff.pages.first)
            yield tiff, tiff.pages.first
    except Refusal:
        raise
    # The parser and each codec raise their own kinds of error on a damaged file.
    except Exception as error:
        raise cut_short(file, "its TIFF image cannot be decoded") from error


def _refuse_unfit(file: InputFile, tiff: TiffFile, page: TiffPage) -> None:
    if page.photometric not in GREY:
        raise CannotRead(
            "colour_image",
            f"{file.name} is a colour picture, and colours are not heights. Export the heights "
            "themselves from the scanner's software, as a 32-bit or 16-bit TIFF of one channel.",
        )
    if page.ndim != 2 or _has_second_image(tiff):
        raise not_a_scan(file, "it holds several images or channels, and only one can be heights")
    if not page.size or page.dtype is None or page.dtype.kind not in "fiu":
        raise not_a_scan(file, "its pixels are not heights")
    refuse_over(MAX_GRID_POINTS, max(page.size, int(np.prod(page.chunks))), file)
    if max(np.add(page.dataoffsets, page.databytecounts)) > file.path.stat().st_size:
        raise cut_short(file, "its image runs past the end of the file")
    if page.compression in JPEGS and any(map(has_too_many_scans, _segments(tiff, page))):
        raise not_a_scan(file, f"it holds a JPEG of over {MOST_SCANS} scans")


def _segments(tiff: TiffFile, page: TiffPage) -> Iterator[bytes]:
    for offset, size in zip(page.dataoffsets, page.databytecounts, strict=True):
        tiff.filehandle.seek(offset)
        yield tiff.filehandle.read(size)


def _has_second_image(tiff: TiffFile) -> bool:
    """Previews and masks are smaller or of another type."""
    first = tiff.pages.first
    return any((page.shape, page.dtype) == (first.shape, first.dtype) for page in tiff.pages[1:3])


def _geotiff_steps(page: TiffPage) -> Steps | None:
    scale = page.tags.valueof("ModelPixelScaleTag")
    if scale is None or not 0 < abs(scale[0] * scale[1]) < np.inf:
        return None
    keys = page.geotiff_tags or {}
    usual = "m" if keys.get("GTModelTypeGeoKey") == PROJECTED else None
    unit = GEOTIFF_UNITS.get(keys.get("ProjLinearUnitsGeoKey", 0)) or usual
    return abs(scale[0]), abs(scale[1]), unit


def _resolution_steps(tiff: TiffFile, page: TiffPage) -> Steps:
    per_unit = page.resolution
    imagej_unit = str((tiff.imagej_metadata or {}).get("unit", "")).replace("\\u00B5", "u")
    # The tag's default is inches, which a writer that left it out did not mean.
    unit = length_unit(imagej_unit) or RESOLUTION_UNITS.get(page.tags.valueof("ResolutionUnit"))
    dpi = per_unit[0] * (2.54 if unit == "cm" else 1)
    is_default = per_unit[0] == 1 or any(abs(dpi - default) < 0.05 for default in DEFAULT_DPI)
    if unit is None or min(per_unit) <= 0 or (is_default and not length_unit(imagej_unit)):
        return None, None, None
    return 1 / per_unit[0], 1 / per_unit[1], unit


def _gdal_item(page: TiffPage, role: str) -> str:
    metadata = str(page.tags.valueof("GDAL_METADATA", ""))
    found = re.search(rf'role="{role}"[^<>]{{0,200}}>([^<]*)<', metadata)
    return found[1] if found else ""
