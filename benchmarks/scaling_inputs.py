"""Simulated inputs. Each writer takes a folder, how many times the usual size, and a seed."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import tifffile
import xlsxwriter
from PIL import Image

PHOTO_MP = 4.8


class Case(NamedTuple):
    method: str
    write: Callable[..., object]
    settings: Mapping[str, Any] = {}


def profile(folder: Path, times: int, seed: int = 0) -> None:
    from benchmarks.profile_speed import write_profile

    write_profile(folder / "run.dat", "three columns", 500 * times, seed)


def _surface(times: int, seed: int) -> np.ndarray:
    from workers.texture.synthetic import simulated_surface

    return np.tile(simulated_surface(60, 100, 0.1, mpd_mm=1.2, seed=seed), (1, times))


def height_map(folder: Path, times: int, seed: int = 0) -> None:
    heights_mm = _surface(times, seed).astype(np.float32)
    tifffile.imwrite(folder / "scan.tif", heights_mm, description="Spacing: 0.1 mm\nZ unit: mm")


def scattered_points(folder: Path, times: int, seed: int = 0) -> None:
    heights_mm, random = _surface(times, seed), np.random.default_rng(seed)
    rows, columns = (random.uniform(0, side, 300_000 * times) for side in heights_mm.shape)
    points = {"x (mm)": columns / 10, "y (mm)": rows / 10}
    points["z (mm)"] = heights_mm[rows.astype(int), columns.astype(int)]
    pl.DataFrame(points).write_csv(folder / "scan.xyz", float_precision=3)


def _readings(count: int, seed: int) -> pl.DataFrame:
    random = np.random.default_rng(seed)
    table = {"Chainage (m)": 10.0 * np.arange(count), "Volume (ml)": 25, "Temperature (C)": 18}
    table |= {f"D{n} (mm)": random.normal(170, 3, count).round() for n in (1, 2, 3, 4)}
    table |= {f"Swing {n}": random.integers(59, 62, count) for n in (1, 2, 3, 4, 5)}
    return pl.DataFrame(table)


def readings(folder: Path, times: int, seed: int = 0) -> None:
    _readings(3000 * times, seed).write_csv(folder / "sheet.csv")


def workbook(folder: Path, times: int, seed: int = 0) -> None:
    table = _readings(3000 * times, seed)
    with xlsxwriter.Workbook(folder / "sheet.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([table.columns, *table.iter_rows()]):
            sheet.write_row(number, 0, row)


def _save_photo(image: Image.Image, path: Path, times: int) -> None:
    """Enlarged, since rendering 48 megapixels would take minutes."""
    scale = math.sqrt(PHOTO_MP * 1e6 * times / (image.width * image.height))
    size = round(image.width * scale), round(image.height * scale)
    image.resize(size, Image.Resampling.BICUBIC).convert("RGB").save(path, quality=92)


def photoset(folder: Path, times: int, seed: int = 0) -> None:
    from tests.workers.texture.photoset import sets, shooting

    random = np.random.default_rng(seed)
    for number, shot in enumerate(shooting.hand_held(shooting.Lens(2530), random)):
        _save_photo(sets.photograph(shot, random), folder / f"{number}.jpg", times)


def photo(folder: Path, times: int, seed: int = 0) -> None:
    from tests.workers.texture.photo.pictures import framed, specimen

    _save_photo(Image.fromarray(framed(specimen(3 + seed).photo, 8)), folder / "spot.jpg", times)


def tray(folder: Path, times: int, seed: int = 0) -> None:
    from workers.coating.simulation.render import render
    from workers.coating.simulation.scene import Scene

    for path in render(Scene(seed, stones=30, stone_px=210, width_px=2530, height_px=1900)).save(
        folder
    ):
        _save_photo(Image.open(path), path, times)


def drive(folder: Path, times: int, seed: int = 0) -> None:
    from workers.acoustics import simulation

    surfaces = [simulation.SURFACES[name] for name in ("Dense asphalt", "Concrete")]
    stretches = [(1500, surface) for surface in surfaces] * times
    driven = simulation.Drive(stretches, simulation.steady_speed(60), rate_hz=48_000, seed=seed)
    with (folder / "drive.wav").open("wb") as stream:
        simulation.write_wav(driven, stream)
    (folder / "drive.gpx").write_bytes(simulation.gpx_of(driven))


def survey(folder: Path, times: int, seed: int = 0) -> None:
    from benchmarks.survey_speed import write_log

    write_log(folder / "log.csv", times, 60, seed)


def road(folder: Path, times: int, seed: int = 0) -> None:
    along = np.arange(20_000 * times)
    lon, lat = 21 + 2e-5 * along, 61 + 0.002 * np.sin(along / 300)
    points = " ".join(f"{x:.8f},{y:.8f},0" for x, y in zip(lon, lat, strict=True))
    line = f"<LineString><coordinates>{points}</coordinates></LineString>"
    (folder / f"road-{times}.kml").write_text(f"<kml><Placemark>{line}</Placemark></kml>")


def paving(folder: Path, times: int, seed: int = 0) -> None:
    starts_m = 50 * np.arange(900 * times)
    table = {"Date": "2025-03-03", "Layer": "Base", "Lane": "R1", "From (m)": starts_m}
    pl.DataFrame(table | {"To (m)": starts_m + 50, "Tonnes": 35}).write_csv(folder / "days.csv")


def lot(folder: Path, times: int, seed: int = 0) -> None:
    values = np.random.default_rng(seed).normal(1.1, 0.2, 10_000 * times)
    pl.DataFrame({"Value": values}).write_csv(folder / "lot.csv", float_precision=3)


def _results(folder: Path, heading: str, count: int, levels: int, seed: int) -> None:
    names, level, _ = np.indices((count, levels, 2)).reshape(3, -1)
    values = np.random.default_rng(seed).normal(50 + level, 2)
    table = pl.DataFrame({heading: names + 1, "Level": level + 1, "Value": values})
    table.write_csv(folder / "results.csv", float_precision=2)


def precision(folder: Path, times: int, seed: int = 0) -> None:
    _results(folder, "Lab", 100 * times, levels=10, seed=seed)


def proficiency(folder: Path, times: int, seed: int = 0) -> None:
    _results(folder, "Lab", 1000 * times, levels=1, seed=seed)


def homogeneity(folder: Path, times: int, seed: int = 0) -> None:
    _results(folder, "Item", 1000 * times, levels=1, seed=seed)


CASES = {
    "profile: 500 m at 0.5 mm": Case("profile", profile),
    "scan: TIFF of 600,000 heights": Case("scan", height_map),
    "scan: 300,000 scattered points": Case("scan", scattered_points),
    "readings: CSV of 3,000 spots": Case("readings", readings),
    "readings: XLSX of 3,000 spots": Case("readings", workbook),
    "photoset: five of 4.8 MP": Case("photoset", photoset),
    "photo: 4.8 MP": Case("photo", photo),
    "coating: 4.8 MP": Case("coating", tray),
    "drive: 3 minutes and a track": Case("drive", drive),
    "survey: an hour at 60 Hz": Case("survey", survey, {"wheelbase_m": 0.4, "tof_ahead_m": 0.15}),
    "road: 20,000 points": Case("road", road),
    "paving: 900 rows": Case("paving", paving),
    "lot: 10,000 values": Case("lot", lot, {"lower": 0.8}),
    "precision: 100 laboratories, 10 levels": Case("precision", precision),
    "proficiency: 1,000 laboratories": Case("proficiency", proficiency),
    "homogeneity: 1,000 items": Case("homogeneity", homogeneity),
}
