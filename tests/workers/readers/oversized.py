"""Files past each limit. Each case is its reader, its file's name and maker, and its refusal."""

import io
import struct
import zipfile
import zlib
from typing import NamedTuple

import numpy as np
import soundfile
import tifffile

from tests.workers.formats.audio.test_reader import uff_record
from tests.workers.geometry.road.files import alignment, landxml
from tests.workers.readers import good
from tests.workers.readers.containers import ods, ods_row, understated, xls, xlsx, zipped

MB = 1_000_000
HEADINGS = good.sheet_xml(good.READINGS)
LOG_HEAD = "time (s),ax,ay,az,gx (rad/s),gy (rad/s),gz (rad/s)"
RAMP = "".join(f"{n / 2},{n % 7 / 5}\n" for n in range(600))


class Case(NamedTuple):
    reader: str
    name: str
    make: object
    code: str


def padded_zip(name, megabytes, start="", **options):
    return zipped({name: [start, *[b" " * MB] * megabytes]}, **options)


def many_members(count):
    """One real member, listed over and over."""
    one = zipped({"a.csv": "1"})
    start, end = one.index(b"PK\1\2"), one.index(b"PK\5\6")
    ending = struct.pack("<4s4xHHII2x", b"PK\5\6", 1, 1, (end - start) * count, start)
    return one[:start] + one[start:end] * count + ending


def far_cell(dimension="A1:XFD1048576", place="XFD1048576"):
    row = f'<row r="{place.lstrip("ABCDEFX")}"><c r="{place}"><v>1</v></c></row>'
    return xlsx([*HEADINGS, row], dimension=dimension)


def one_text_in_every_cell():
    rows = ["<row>" + '<c t="s"><v>0</v></c>' * 100 + "</row>"] * 2000
    return xlsx(rows, f"<si><t>{'x' * 30_000}</t></si>")


def png_of_size(width, height):
    picture, size = (
        good.picture("PNG"),
        b"IHDR" + struct.pack(">II5B", width, height, 8, 2, 0, 0, 0),
    )
    return picture[:12] + size + struct.pack(">I", zlib.crc32(size)) + picture[33:]


def jpeg_of_scans(count):
    """The last scan of a plain picture is a few bytes, and is said again and again."""
    plain = good.picture("JPEG", np.zeros((2000, 2000), np.uint8), progressive=True)
    return plain[:-2] + plain[plain.rindex(b"\xff\xda") : -2] * count + plain[-2:]


def tiff_of_scans(count):
    stream, strips = io.BytesIO(), iter([jpeg_of_scans(count)])
    layout = {"shape": (2000, 2000), "dtype": "u1", "rowsperstrip": 2000}
    tifffile.imwrite(stream, strips, compression="jpeg", **layout)
    return stream.getvalue()


def jpeg_of_size(width, height):
    picture = good.picture("JPEG")
    at = picture.index(b"\xff\xc0") + 5
    return picture[:at] + struct.pack(">HH", height, width) + picture[at + 4 :]


def heic_of_size(side):
    picture = good.picture("HEIF")
    at = picture.index(b"ispe") + 8
    return picture[:at] + struct.pack(">II", side, side) + picture[at + 8 :]


def tiff(shape, **options):
    stream = io.BytesIO()
    tifffile.imwrite(stream, np.zeros(shape, np.uint8), photometric="minisblack", **options)
    return stream.getvalue()


def silent_flac(minutes):
    stream = io.BytesIO()
    with soundfile.SoundFile(stream, "w", 48_000, 1, format="FLAC", compression_level=1) as sound:
        for _ in range(minutes):
            sound.write(np.zeros(60 * 48_000, np.int16))
    return stream.getvalue()


def wav_of_rate(rate_hz):
    return good.sound("WAV")[:24] + struct.pack("<I", rate_hz) + good.sound("WAV")[28:]


def log_with_pauses(pause_s):
    times = np.arange(6000) / 100 + np.arange(6000) // 100 * pause_s
    return LOG_HEAD + "\n" + "".join(f"{time:.2f},0,0.1,9.8,0,0.01,0\n" for time in times)


def two_far_patches():
    x, y = np.random.default_rng(0).uniform(0, 5, (2, 20_000)) + np.arange(20_000) % 2 * 1e6
    return "x (mm),y (mm),z (mm)\n" + good.delimited(np.column_stack([x, y, np.sin(x)]).round(3))


def stated_grid(spacing):
    heights = np.random.default_rng(0).normal(size=(50, 300)).round(2)
    return f"Spacing: {spacing} mm\nZ unit: mm\n" + good.delimited(heights)


def wide_then_blank(headings, row):
    extra = [f"Remark {n}" for n in range(480)]
    rows = "".join(row.format(n / 100, n / 2, n % 7 / 5) + ",x" * 480 + "\n" for n in range(300))
    return ",".join([headings, *extra]) + "\n" + rows + "\n" * (3 * MB)


def entities():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    return f'<!DOCTYPE kml [<!ENTITY e0 "ha">{levels}]><kml>&e9;</kml>'


def path_kml(coordinates):
    line = f"<LineString><coordinates>{coordinates}</coordinates></LineString>"
    return f"<kml><Placemark>{line}</Placemark></kml>"


def circles():
    ends = "<Start>0 0</Start><Center>0 99999</Center><End>0 0</End>"
    return landxml(alignment(f'<Curve rot="cw" length="628312">{ends}</Curve>' * 500))


def numbered(form, count):
    return "".join(map(form.format, range(count)))


# These take a moment to make and to refuse, so the tests try them all.
SMALL = {
    "xlsx, one far cell": Case("readings", "a.xlsx", far_cell, "table_too_large"),
    "xlsx, a far cell that it hides": Case(
        "lot", "a.xlsx", lambda: far_cell("A1:B2"), "table_too_large"
    ),
    "xlsx, 1,001 sheets": Case(
        "plan", "a.xlsx", lambda: xlsx(HEADINGS, sheets=1001), "table_too_large"
    ),
    "xls, a billion cells": Case(
        "readings", "a.xls", lambda: xls({(0, 0): 1, (65535, 65535): 1}), "bad_workbook"
    ),
    "ods, repeated cells": Case(
        "readings", "a.ods", lambda: ods([ods_row([1], 16_000, 1_000_000)]), "bad_workbook"
    ),
    "ods, never closed": Case(
        "readings", "a.ods", lambda: ods(["<table:table-row><!--"]), "bad_workbook"
    ),
    "kmz, padded": Case("road", "a.kmz", lambda: padded_zip("doc.kml", 20, "<kml>"), "too_large"),
    "zip, understated": Case(
        "survey", "a.zip", lambda: understated(padded_zip("a.csv", 20)), "damaged_file"
    ),
    "zip, bzip2": Case(
        "survey", "a.zip", lambda: padded_zip("a.csv", 1, method=zipfile.ZIP_BZIP2), "locked_zip"
    ),
    "zip, 100,000 members": Case("survey", "a.zip", lambda: many_members(100_000), "too_large"),
    "model, padded": Case("model", "a.rqmodel", lambda: padded_zip("card.json", 25), "too_large"),
    "pooled archive, padded": Case(
        "pooled archive", "a.zip", lambda: padded_zip("records.jsonl", 20), "too_large"
    ),
    "gzip": Case("profile", "a.csv.gz", lambda: zlib.compress(bytes(MB), wbits=31), "not_a_table"),
    "xml, deep": Case("road", "a.xml", lambda: "<LandXML>" + "<a>" * MB, "too_large"),
    "xml, entities": Case("road", "a.kml", entities, "xml_entities"),
    "xml, an endless tag": Case(
        "road", "a.gpx", lambda: '<gpx><trk a="' + "x" * 5 * MB, "damaged_file"
    ),
    "xml, endless names": Case(
        "road", "a.gpx", lambda: "<gpx><wpt>" + numbered("<a{}/>", 20_000), "too_large"
    ),
    "landxml, endless curves": Case("road", "a.xml", circles, "too_large"),
    "json, deep": Case("road", "a.json", lambda: '{"features": [' + "[" * MB, "damaged_file"),
    "json, empty objects": Case(
        "road", "a.json", lambda: '{"features": [' + "{}," * 3 * MB, "too_large"
    ),
    "png, 10,000 megapixels": Case(
        "coating", "a.png", lambda: png_of_size(10**5, 10**5), "photo_too_large"
    ),
    "png, one pixel wide": Case("photo", "a.png", lambda: png_of_size(1, 10**8), "photo_too_large"),
    "jpeg, 4,000 megapixels": Case(
        "photo", "a.jpg", lambda: jpeg_of_size(65_000, 65_000), "photo_too_large"
    ),
    "heic, 400 megapixels": Case("photo", "a.heic", lambda: heic_of_size(20_000), "damaged_photo"),
    "jpeg, 20,000 scans": Case("photo", "a.jpg", lambda: jpeg_of_scans(20_000), "too_many_scans"),
    "tiff, 200 jpeg scans": Case("scan", "a.tif", lambda: tiff_of_scans(200), "not_a_scan"),
    "logo, 200 scans": Case("logo", "a.jpg", lambda: jpeg_of_scans(200), "bad_logo"),
    "logo, 100 megapixels": Case("logo", "a.png", lambda: png_of_size(10**4, 10**4), "bad_logo"),
    "tiff, 49 megapixels": Case(
        "scan", "a.tif", lambda: tiff((7000, 7000), compression="zstd"), "scan_too_large"
    ),
    "tiff, 1,000 pages": Case("scan", "a.tif", lambda: tiff((1000, 8, 8)), "not_a_scan"),
    "ply, a billion points": Case(
        "scan",
        "a.ply",
        lambda: good.GOOD["binary ply"][1]()["a.ply"].replace(b"vertex ", b"vertex 999999"),
        "scan_too_large",
    ),
    "xyz, two far patches": Case("scan", "a.csv", two_far_patches, "bad_spacing"),
    "grid, a tiny spacing": Case("scan", "a.csv", lambda: stated_grid("1e-9"), "bad_spacing"),
    "grid, a huge spacing": Case("scan", "a.csv", lambda: stated_grid("1e9"), "bad_spacing"),
    "profile, a far distance": Case(
        "profile", "a.csv", lambda: f"x (mm),z (mm)\n{RAMP}1e12,1\n", "too_long"
    ),
    "profile, 400 km of gap": Case(
        "profile", "a.csv", lambda: f"x (mm),z (mm)\n{RAMP}4e8,1\n", "mostly_gaps"
    ),
    "profile, wide and blank": Case(
        "profile",
        "a.csv",
        lambda: wide_then_blank("Distance (mm),Height (mm)", "{1},{2}"),
        "bad_row",
    ),
    "log, wide and blank": Case(
        "survey", "a.csv", lambda: wide_then_blank(LOG_HEAD, "{0},0,0,9.8,0,0,0"), "bad_row"
    ),
    "log, two days of pauses": Case(
        "survey", "a.csv", lambda: log_with_pauses(3000), "log_too_long"
    ),
    "one long line": Case("readings", "a.csv", lambda: "1," * 2 * MB, "line_too_long"),
    "a long line, late": Case(
        "lot", "a.csv", lambda: "Value\n" + "1.25\n" * 20_000 + "," * 2 * MB, "line_too_long"
    ),
    "wav, 2 GHz": Case("drive", "a.wav", lambda: wav_of_rate(2 * 10**9), "unusual_rate"),
    "flac, 11 silent minutes": Case("drive", "a.flac", lambda: silent_flac(11), "too_large"),
    "uff, 3,000 records": Case(
        "drive", "a.uff", lambda: uff_record(np.ones(6)) * 3000, "too_large"
    ),
}
# These are for benchmarks/limits.py.
LARGE = {
    "xlsx, 25 million cells by a stray one": Case(
        "readings", "a.xlsx", lambda: far_cell(place="X1048576"), "table_too_large"
    ),
    "xlsx, one text in every cell": Case(
        "readings", "a.xlsx", one_text_in_every_cell, "table_too_large"
    ),
    "xlsx, 6 million texts": Case(
        "readings", "a.xlsx", lambda: xlsx(HEADINGS, "<si><t>a</t></si>" * 6 * MB), "too_large"
    ),
    "xlsx, understated": Case(
        "readings",
        "a.xlsx",
        lambda: understated(xlsx([b"<row><c><v>" + b"1" * MB, *[b"1" * MB] * 1100])),
        "bad_workbook",
    ),
    "xls, a vast stated size": Case(
        "readings",
        "a.xls",
        lambda: xls({(0, 0): 1, (65535, 1000): 1}, 2**31, 255),
        "table_too_large",
    ),
    "ods, 90 million cells": Case(
        "readings", "a.ods", lambda: ods([ods_row(["x"], 900, 100_000)]), "table_too_large"
    ),
    "zip, 1.1 GB of padding": Case(
        "road", "a.kmz", lambda: padded_zip("doc.kml", 1100, "<kml>"), "too_large"
    ),
    "zip, 4 million members": Case("survey", "a.zip", lambda: many_members(4 * MB), "too_large"),
    "xml, 4 million attributes": Case(
        "road", "a.gpx", lambda: "<gpx>" + '<a b="12">12</a>12' * 4 * MB, "too_large"
    ),
    "kml, 20 million points": Case(
        "road", "a.kml", lambda: path_kml("1,2 " * 20 * MB), "too_large"
    ),
    "kml, 2.9 million points": Case(
        "road", "a.kml", lambda: path_kml("10,20 11,21 " * 1_450_000), "too_large"
    ),
    "json, 30 million lists": Case(
        "road", "a.json", lambda: '{"features": [' + "[]," * 30 * MB, "too_large"
    ),
    "csv, a 250 MB line": Case(
        "readings",
        "a.csv",
        lambda: "Point,BPN\n" + "A,60\n" * 20_000 + "," * 250 * MB,
        "line_too_long",
    ),
    "csv, 100 million rows": Case(
        "lot", "a.csv", lambda: "Value\n" + "1\n" * 100 * MB, "too_large"
    ),
    "csv, 200 million blank lines": Case(
        "readings", "a.csv", lambda: good.SURVEY_TABLE + "\n" * 200 * MB, "table_too_large"
    ),
    "readings, 2 million rows": Case(
        "readings",
        "a.csv",
        lambda: "Point,BPN20\n" + numbered("P{},60\n", 2 * MB),
        "table_too_large",
    ),
    "precision, 2 million rows": Case(
        "precision", "a.csv", lambda: "Lab,Level,Value\n" + "A,1,2.5\n" * 2 * MB, "too_large"
    ),
    "paving, a million rows": Case(
        "paving",
        "a.csv",
        lambda: good.PAVING + good.PAVING.partition("\n")[2] * 500_000,
        "too_large",
    ),
    "pooled sheet, a million rows": Case(
        "pooled sheet",
        "a.csv",
        lambda: good.POOLED + "Granite,70/100,85,2024,24\n" * MB,
        "table_too_large",
    ),
    "xyz, 21 million wide points": Case(
        "scan", "a.xyz", lambda: "1 20 3 4 5 6 7 8 9\n" * 21 * MB, "scan_too_large"
    ),
    "grid, 50 million heights": Case(
        "scan", "a.csv", lambda: ("1,3,2,5," * 1249 + "1,3,2,5\n") * 10_000, "scan_too_large"
    ),
}
