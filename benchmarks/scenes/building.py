"""One folder a scene: five photos, the true heights and truth.json."""

import json
import zlib
from dataclasses import asdict
from pathlib import Path

import numpy as np

from benchmarks.scenes.catalogue import Scene
from benchmarks.scenes.pavement import PITCH_MM, SIZE_MM, Pavement, pavement_of
from tests.workers.texture.photoset import shooting
from workers.texture.frame.layout import MEASURED_MM
from workers.texture.surface.analysis import analyse_surface
from workers.texture.surface.height_map import HeightMap
from workers.texture.surface.settings import SurfaceSettings

# Steep stones are real here, so no rise counts as a false reading.
TRUE_SETTINGS = SurfaceSettings(spike_factor=100, mpd_along="x")


def built(scene: Scene, root: Path) -> Path:
    """Renders the scene unless its folder is complete already."""
    folder = root / scene.name
    if not (folder / "truth.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        rng = np.random.default_rng(zlib.crc32(scene.name.encode()))
        pavement = pavement_of(scene, rng)
        _write_photos(scene, pavement, rng, folder)
        _write_truth(scene, pavement, folder)
    return folder


def _write_photos(scene: Scene, pavement: Pavement, rng: np.random.Generator, folder: Path) -> None:
    from benchmarks.scenes import tracing

    sheet_mm = tracing.curled_sheet(rng)
    world = tracing.world(pavement, sheet_mm, scene.light, rng)
    bends = rng.uniform(-0.06, 0.1), rng.uniform(-0.08, 0.03)
    centre_px = tuple(rng.normal(0, 0.004 * scene.width_px, 2).tolist())
    lens = shooting.Lens(scene.width_px, scene.focal, *bends, centre_px)
    # Small pixels are averaged in the analysis, so they can do with fewer paths each.
    large, sunny = scene.width_px > 2500, scene.light == "sun"
    samples, blur_px = (9 if sunny else 16, 0.9) if large else (16 if sunny else 36, 0.6)
    for number, shot in enumerate(shooting.hand_held(lens, rng, 5, scene.height_mm, scene.step_mm)):
        light = tracing.photograph(world, pavement, sheet_mm, shot, samples, number)
        photo = shooting.developed(light, rng, 0.7 * 2 ** rng.uniform(-0.5, 0.5), blur_px)
        photo.save(folder / f"view{number}.jpg", quality=90)


def _write_truth(scene: Scene, pavement: Pavement, folder: Path) -> None:
    left, top = np.rint(np.subtract(SIZE_MM, MEASURED_MM) / 2 / PITCH_MM).astype(int)
    heights_mm = pavement.heights_mm[top:-top, left:-left]
    np.save(folder / "heights_mm.npy", heights_mm)
    values = analyse_surface(HeightMap(heights_mm, PITCH_MM, PITCH_MM), TRUE_SETTINGS).values
    truth = asdict(scene) | values | {"spacing_mm": PITCH_MM}
    (folder / "truth.json").write_text(json.dumps(truth, indent=2))
