"""A small, sound file of every format. The first of a case's files is the one to be damaged."""

import io
import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import soundfile
from PIL import Image

from tests.workers.formats import test_roads as maps
from tests.workers.formats.audio.test_reader import uff_record
from tests.workers.geometry.road.files import alignment, landxml, line
from tests.workers.layers.logs import robot_logs
from tests.workers.readers.containers import ods, ods_row, xls, xlsx, zipped
from tests.workers.texture.photoset.sets import exif_of
from tests.workers.texture.scan import files as scans
from tests.workers.texture.surfaces import mesh, wave
from workers.acoustics.simulation import SURFACES, Drive, gpx_of, steady_speed, wav_of
from workers.coating.pooling import packing
from workers.layers.simulation.road import Edge, Road
from workers.layers.simulation.robot import Robot
from workers.layers.simulation.run import simulate
from workers.methods import spec_named

READINGS = [["Point", "MTD (mm)", "BPN", "Temperature (C)"], ["A", 1.1, 61, 20], ["B", 0.9, 58, 24]]
SAND_PATCH = (
    "Road: A1\nDate: 2025-03-03\nChainage,Lane,Offset (m),Latitude,Longitude,Volume (ml),"
    "D1 (mm),D2 (mm),D3 (mm),D4 (mm),Swing 1,Swing 2,Swing 3,Temperature (C)\n"
    "0+100,R1,1.5,61.1,21.5,25,170,172,168,171,61,60,62,18\n"
    "0+200,R1,1.5,61.2,21.5,25,180,182,178,181,58,57,58,19\n"
)
SURVEY_TABLE = "From (m),To (m),Lane,MPD (mm)\n0,10,R1,1.1\n10,20,R1,1.2\n20,30,R1,0.9\n"
PAVING = (
    "Date,Layer,Lane,From,To,Thickness (mm),Width (m),Tonnes\n"
    "2025-03-03,Base,R1,0+000,0+250,80,3.5,385\n03.03.2025,Base,R1,0+250,0+400,80,3.5,200\n"
)
PLAN = "Layer,From,To,Start,Finish\nBase,0+000,1+000,2025-03-03,2025-03-07\n"
POOLED = "Aggregate,Binder,Coverage (%),Year,Conditioning (h)\nGranite,70/100,85,2024,24\n"
RECORD = {"record": "a" * 32, "aggregate": "Granite", "binder": "70/100", "procedure": "Boiling"}
RECORD |= {"scale": "pct", "method": "photo", "basis": "measured", "coverage_pct": 85}
CURVES = (
    line("0 0", "0 100", 'staStart="50"')
    + '<Curve rot="ccw" radius="100" length="157.0796"><Start>0 100</Start>'
    "<Center>100 100</Center><End>100 200</End></Curve>"
    '<Spiral rot="cw" length="50" radiusStart="INF" radiusEnd="200" spiType="clothoid">'
    "<Start>100 200</Start><PI>133 200</PI></Spiral>"
)
EQUATION = '<StaEquation staInternal="100" staBack="100" staAhead="500"/>'


def delimited(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def results(heading, levels):
    random = np.random.default_rng(0)
    rows = [(lab, level) for lab in "ABCDEFGH" for level in levels for _ in range(2)]
    values = random.normal(50, 2, len(rows)).round(2)
    return heading + "\n" + delimited((*row, it) for row, it in zip(rows, values, strict=True))


def profile(top, *columns):
    along = np.arange(460) * 0.5
    known = {"number": np.arange(460) + 1, "mm": along, "height": wave(along).round(3)}
    return top + delimited(zip(*(known[name] for name in columns), strict=True), "\t")


def scan(write):
    x, y = mesh(1.0, length_mm=102, width_mm=24)
    with TemporaryDirectory() as folder:
        return write(Path(folder, "scan"), x, y, wave(x) + wave(y, 0.2, 7)).read_bytes()


def scattered_points():
    x, y = np.random.default_rng(0).uniform(0, [105, 20], (5000, 2)).T
    return "x (mm),y (mm),z (mm)\n" + delimited(np.column_stack([x, y, wave(x)]).round(3))


@cache
def drive():
    return Drive([(35, SURFACES["Concrete"])], steady_speed(60), rate_hz=16_000)


@cache
def sound(kind, subtype=None):
    samples, rate_hz = soundfile.read(io.BytesIO(wav_of(drive())), dtype="float32")
    if kind == "UFF":
        return uff_record(samples[:4000], "6.25000E-05", order=subtype or "")
    stream = io.BytesIO()
    if kind == "M4A":
        _write_m4a(stream, samples, rate_hz)
    else:
        soundfile.write(stream, samples, rate_hz, subtype, format=kind)
    return stream.getvalue()


def _write_m4a(stream, samples, rate_hz):
    with av.open(stream, "w", format="mp4") as container:
        track = container.add_stream("aac", rate_hz, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate = rate_hz
        container.mux([*track.encode(frame), *track.encode()])


def tracked(name, track):
    return {name: track, "drive.wav": sound("WAV")}


def nmea():
    form = "$GPRMC,12300{0}.00,A,6100.{1:04},N,02100.0000,E,32.4,0.0,130526,,,A\n"
    form += "$GPGGA,12300{0}.00,6100.{1:04},N,02100.0000,E,1,08,0.9,5.0,M,,M,,\n"
    return "".join(form.format(second, 90 * second) for second in range(3))


def track_table():
    rows = [(f"2026-05-13 12:30:0{s}", 61 + 0.00015 * s, 21.0, 16.7, 3.0) for s in range(3)]
    return delimited([("time", "latitude", "longitude", "speed (m/s)", "accuracy (m)"), *rows])


@cache
def robot_columns():
    return robot_logs.columns(simulate(Road(5, [Edge(2.5, 60, 0.25)]), Robot(rate_hz=25)))


def robot_log():
    columns = robot_columns()
    moved = {"latitude": 61 + 4.5e-6 * columns["time"], "longitude": 21 + 0 * columns["time"]}
    return robot_logs.csv(columns | moved | {"speed (m/s)": 0.5 + 0 * columns["time"]})


def phone_zip():
    def table(sensor, scale):
        nanoseconds = (1.778e18 + 1e9 * robot_columns()["time"]).astype(np.int64)
        axes = {axis: scale * robot_columns()[sensor + axis] for axis in "zyx"}
        return robot_logs.csv({"time": nanoseconds} | axes)

    return zipped(
        {"Gyroscope.csv": table("g", np.pi / 180), "TotalAcceleration.csv": table("a", 1)}
    )


def picture(kind, pixels=None, **options):
    noise = np.random.default_rng(0).integers(256, size=(48, 64, 3), dtype=np.uint8)
    exif = exif_of("2026:05:13 12:30:00", 26, (61.1, 21.5), 3, orientation=6).tobytes()
    stream = io.BytesIO()
    image = Image.fromarray(noise if pixels is None else pixels)
    image.save(stream, kind, exif=exif if pixels is None else b"", **options)
    return stream.getvalue()


def pooled_archive():
    mask = picture("PNG", np.ones((48, 64), np.uint8))
    pictures = {packing.PHOTO: picture("JPEG"), packing.STONES: mask, packing.CLASSES: mask}
    members = {packing.ABOUT: '{"format": 1}', packing.RECORDS: json.dumps(RECORD) + "\n"}
    return zipped(members | {packing.member_name("a" * 32, n): it for n, it in pictures.items()})


def training_pair():
    x, _ = mesh(0.5, length_mm=50, width_mm=50)
    stream, photo = io.BytesIO(), (128 + 50 * wave(x)).astype(np.uint8)
    np.savez(stream, heights_mm=wave(x).astype(np.float32), spacing_mm=0.5, photo=photo)
    return stream.getvalue()


def gis(name, first):
    with TemporaryDirectory() as folder:
        files = maps.gis_files(Path(folder), name)
    return {first: files[first]} | files


def sheet_xml(rows):
    def cell(value):
        is_text = isinstance(value, str)
        return f'<c t="str"><v>{value}</v></c>' if is_text else f"<c><v>{value}</v></c>"

    return [f'<row r="{n}">{"".join(map(cell, row))}</row>' for n, row in enumerate(rows, 1)]


def by_place(rows):
    return {(r, c): value for r, row in enumerate(rows) for c, value in enumerate(row)}


CAPTIF = "Road Name\tA1\t\nStart Pos (m)\t10\t\nDate\t20/01/2025\t\n*****DATA*****\t\t\n"
CAPTIF += "Data Point No:\tDistance (mm)\tDepth (mm)\n"
ONE_COLUMN = "profile_name: A1\nsample_spacing_mm: 0.5\n"
# By format: its reader, and its files.
GOOD = {
    "csv": ("readings", lambda: {"a.csv": SAND_PATCH}),
    "utf-16": ("readings", lambda: {"a.txt": delimited(READINGS, "\t").encode("utf-16")}),
    "xlsx": ("readings", lambda: {"a.xlsx": xlsx(sheet_xml(READINGS))}),
    "xls": ("readings", lambda: {"a.xls": xls(by_place(READINGS))}),
    "ods": ("readings", lambda: {"a.ods": ods(map(ods_row, READINGS))}),
    "survey table": ("readings", lambda: {"a.csv": SURVEY_TABLE}),
    "paving": ("paving", lambda: {"a.csv": PAVING}),
    "plan": ("plan", lambda: {"a.csv": PLAN}),
    "lot": ("lot", lambda: {"a.csv": "Point,Value\nA,1.1\nB,0.9\nC,1.0\nD,1.3\n"}),
    "precision": ("precision", lambda: {"a.csv": results("Lab,Level,Value", "12")}),
    "proficiency": ("proficiency", lambda: {"a.csv": results("Lab,Level,Value", "1")}),
    "homogeneity": ("homogeneity", lambda: {"a.csv": results("Item,Level,Value", "1")}),
    "pooled sheet": ("pooled sheet", lambda: {"a.csv": POOLED}),
    "pooled archive": ("pooled archive", lambda: {"a.zip": pooled_archive()}),
    "profile": ("profile", lambda: {"a.txt": profile("x (mm)\tHeight (mm)\n", "mm", "height")}),
    "captif": ("profile", lambda: {"a.dat": profile(CAPTIF, "number", "mm", "height")}),
    "heights": ("profile", lambda: {"a.dat": profile(ONE_COLUMN, "height")}),
    "grid": ("scan", lambda: {"a.csv": scan(scans.grid_with_axes)}),
    "stated grid": ("scan", lambda: {"a.txt": scan(scans.grid_with_header_lines)}),
    "esri": ("scan", lambda: {"a.asc": scan(scans.esri_grid)}),
    "xyz": ("scan", lambda: {"a.xyz": scan(scans.xyz)}),
    "scattered": ("scan", lambda: {"a.csv": scattered_points()}),
    "tiff": ("scan", lambda: {"a.tif": scan(scans.float_tiff)}),
    "geotiff": ("scan", lambda: {"a.tif": scan(scans.integer_geotiff)}),
    "text ply": ("scan", lambda: {"a.ply": scan(scans.text_ply_mesh)}),
    "binary ply": ("scan", lambda: {"a.ply": scan(scans.binary_ply)}),
    "wav": ("drive", lambda: {"a.wav": sound("WAV")}),
    "float wav": ("drive", lambda: {"a.wav": sound("RF64", "FLOAT")}),
    "flac": ("drive", lambda: {"a.flac": sound("FLAC")}),
    "ogg": ("drive", lambda: {"a.ogg": sound("OGG")}),
    "mp3": ("drive", lambda: {"a.mp3": sound("MP3")}),
    "m4a": ("drive", lambda: {"a.m4a": sound("M4A")}),
    "text uff": ("drive", lambda: {"a.uff": sound("UFF")}),
    "binary uff": ("drive", lambda: {"a.uff": sound("UFF", "<")}),
    "timed gpx": ("drive", lambda: tracked("a.gpx", gpx_of(drive()))),
    "nmea": ("drive", lambda: tracked("a.nmea", nmea())),
    "track table": ("drive", lambda: tracked("track.csv", track_table())),
    "robot log": ("survey", lambda: {"a.csv": robot_log()}),
    "phone zip": ("survey", lambda: {"a.zip": phone_zip()}),
    "landxml": ("road", lambda: {"a.xml": landxml(alignment(CURVES, after=EQUATION))}),
    "geojson": ("road", lambda: {"a.json": maps.geojson(maps.EQUATOR)}),
    "kml": ("road", lambda: {"a.kml": maps.KML}),
    "kmz": ("road", lambda: {"a.kmz": zipped({"doc.kml": maps.KML_TRACK})}),
    "gpx": ("road", lambda: {"a.gpx": maps.gpx([10, 10.01], [10.0101, 10.02])}),
    "shp": ("road", lambda: gis("a.shp", "a.shp")),
    "dbf": ("road", lambda: gis("a.shp", "a.dbf")),
    "prj": ("road", lambda: gis("a.shp", "a.prj")),
    "geopackage": ("road", lambda: gis("a.gpkg", "a.gpkg")),
    "jpeg": ("picture", lambda: {"a.jpg": picture("JPEG", progressive=True)}),
    "png": ("picture", lambda: {"a.png": picture("PNG")}),
    "heic": ("picture", lambda: {"a.heic": picture("HEIF")}),
    "logo": ("logo", lambda: {"a.jpg": picture("JPEG")}),
    "model": ("model", lambda: {"a.rqmodel": spec_named("coating").learner.starter.read_bytes()}),
    "training pair": ("training pair", lambda: {"a.npz": training_pair()}),
}
