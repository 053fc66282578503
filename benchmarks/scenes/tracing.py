"""Mitsuba's path tracer, fed with the simulated phone's own rays so that its lens distorts.

The window is traced for every pixel. The blank sheet's light varies slowly, so it is traced at low
resolution and multiplied by the print.
"""

import cv2
import drjit as dr
import mitsuba as mi
import numpy as np

from benchmarks.scenes.pavement import PITCH_MM, Pavement
from tests.workers.texture.photoset import shooting
from workers.texture.frame.layout import PAPERS_MM, WINDOW_MM

mi.set_variant("llvm_ad_rgb")

CURL_MM = 2.0
SHEET_WIDTH_PX = 200
RIM_MM = 3.0
BATCH_RAYS = 2_000_000


def curled_sheet(rng: np.random.Generator):
    """The paper's height: it clears the highest stone, and rises 2 mm among the markers."""
    weights, phase = rng.normal(size=5), rng.uniform(0, 7)

    def shape(x, y):
        u, v = x / 93, y / 73
        terms = u * u, v * v, u * v, 0.4 * u * u * u, 0.3 * np.sin(2.5 * u + 1.5 * v + phase)
        return sum(float(weight) * term for weight, term in zip(weights, terms, strict=True))

    x, y = np.meshgrid(np.linspace(-93, 93, 63), np.linspace(-73, 73, 49))
    low, span = float(shape(x, y).min()), float(np.ptp(shape(x, y)))
    return lambda x, y: 0.1 + np.clip(CURL_MM * (shape(x, y) - low) / span, 0, 4 * CURL_MM)


def world(pavement: Pavement, sheet_mm, light: str, rng: np.random.Generator):
    rows, columns = pavement.heights_mm.shape
    x, y = np.meshgrid(*((np.arange(n) - (n - 1) / 2) * PITCH_MM for n in (columns, rows)))
    stones = {
        "type": "principled",
        "base_color": {"type": "bitmap", "bitmap": mi.Bitmap(pavement.albedo), "raw": True},
        "roughness": pavement.roughness,
        "specular": 0.5,
    }
    parts = {"pavement": _mesh(x, y, pavement.heights_mm, stones), "sheet": _sheet(sheet_mm)}
    return mi.load_dict({"type": "scene", **parts, **_lights(light, rng)})


def photograph(scene, pavement: Pavement, sheet_mm, shot: shooting.Shot, samples: int, seed: int):
    """Linear light, rows by columns by colour."""
    x_mm, y_mm = shot.hits(shot.pixel_rays(), sheet_mm)
    blank = _blank_sheet(scene, shot, sheet_mm, seed)
    around = shooting.looked_up(pavement.albedo, x_mm, y_mm, 1 / PITCH_MM) / shooting.PAPER_WHITE
    on_sheet = _within(x_mm, y_mm, PAPERS_MM["a4"])[..., None]
    light = blank * np.where(on_sheet, shooting.ink_at(x_mm, y_mm)[..., None], around)
    rows, columns = np.nonzero(_within(x_mm, y_mm, np.add(WINDOW_MM, RIM_MM)))
    light[rows, columns] = _traced(scene, shot, columns, rows, samples, seed)
    return light


def _within(x_mm, y_mm, size_mm):
    return (np.abs(x_mm) < size_mm[0] / 2) & (np.abs(y_mm) < size_mm[1] / 2)


def _blank_sheet(scene, shot, sheet_mm, seed):
    size = shot.lens.width_px, shot.lens.height_px
    step = size[0] / SHEET_WIDTH_PX
    x_px, y_px = np.meshgrid(*(np.arange(step / 2, side, step, np.float32) for side in size))
    light = _traced(scene, shot, x_px.ravel(), y_px.ravel(), 16, seed).reshape(*x_px.shape, 3)
    x_mm, y_mm = shot.hits(shot.rays(x_px, y_px), sheet_mm)
    paper = _within(x_mm, y_mm, np.subtract(PAPERS_MM["a4"], 2))
    paper &= ~_within(x_mm, y_mm, np.add(WINDOW_MM, 2))
    weights = paper[..., None] + np.full(3, 1e-4, np.float32)
    light[~paper] = light[paper].mean(axis=0)
    smooth = cv2.GaussianBlur(light * weights, (0, 0), 3) / cv2.GaussianBlur(weights, (0, 0), 3)
    return cv2.resize(smooth, size, interpolation=cv2.INTER_LINEAR)


def _traced(scene, shot, x_px, y_px, samples, seed):
    batches = np.array_split(np.arange(x_px.size), 1 + x_px.size * samples // BATCH_RAYS)
    return np.concatenate(
        [
            _batch(scene, shot, x_px[batch], y_px[batch], samples, 1000 * seed + number)
            for number, batch in enumerate(batches)
        ]
    )


def _batch(scene, shot, x_px, y_px, samples, seed):
    sampler = mi.load_dict({"type": "multijitter", "sample_count": samples})
    sampler.set_samples_per_wavefront(samples)
    sampler.seed(seed, x_px.size * samples)
    pixel = dr.arange(mi.UInt32, x_px.size * samples) // samples
    corner, right, below = (
        dr.gather(mi.Vector3f, mi.Vector3f(np.ascontiguousarray(rays.T, np.float32)), pixel)
        for rays in (
            shot.rays(x_px + dx, y_px + dy) for dx, dy in ((-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5))
        )
    )
    jitter = sampler.next_2d()
    way = dr.normalize(corner + jitter.x * (right - corner) + jitter.y * (below - corner))
    origin = mi.Point3f(*map(float, shot.place_mm))
    dr.make_opaque(origin)
    tracer = mi.load_dict({"type": "path", "max_depth": 3})
    light = tracer.sample(scene, sampler, mi.RayDifferential3f(mi.Ray3f(origin, way)))[0]
    dr.eval(light)
    return np.column_stack([dr.block_sum(band, samples).numpy() for band in light]) / samples


def _lights(light, rng):
    """Shade is a bright sky, hidden on one side as by a van. Sun is six times the sky."""
    azimuth, elevation = rng.uniform(0, 7), np.radians(rng.uniform(35, 60))
    toward = np.array([np.cos(azimuth), np.sin(azimuth), -np.tan(elevation)]) * np.cos(elevation)
    sky = {"sky": {"type": "envmap", "bitmap": mi.Bitmap(_sky(toward)), "mis_compensation": False}}
    if light == "shade":
        return sky
    beam = {"type": "rgb", "value": [18.0, 17.0, 15.5]}
    return sky | {
        "sun": {"type": "directional", "direction": (-toward).tolist(), "irradiance": beam}
    }


def _sky(toward):
    polar, around = np.meshgrid(
        np.linspace(0, np.pi, 32), np.linspace(0, 2 * np.pi, 64), indexing="ij"
    )
    ways = np.dstack(
        [np.sin(polar) * np.sin(around), np.cos(polar), -np.sin(polar) * np.cos(around)]
    )
    brightness = (ways[..., 2] < 0.05) * (0.55 + 0.6 * (ways @ toward)).clip(0.1)
    return (brightness[..., None] * [0.9, 1.0, 1.15]).astype(np.float32)


def _sheet(sheet_mm):
    edges = [np.r_[-side / 2, np.arange(-100, 101, 2), side / 2] for side in PAPERS_MM["a4"]]
    x, y = np.meshgrid(np.union1d(edges[0], np.arange(-148, 149, 2)), edges[1])
    cut_out = _within((x[1:, 1:] + x[:-1, :-1]) / 2, (y[1:, 1:] + y[:-1, :-1]) / 2, WINDOW_MM)
    paper = {"type": "diffuse", "reflectance": {"type": "rgb", "value": shooting.PAPER_WHITE}}
    return _mesh(x, y, sheet_mm(x, y), {"type": "twosided", "paper": paper}, ~cut_out)


def _mesh(x, y, heights_mm, material, kept=...):
    index = np.arange(x.size, dtype=np.uint32).reshape(x.shape)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    faces = np.stack([a, b, c, a, c, d], axis=-1)[kept]
    properties = mi.Properties()
    properties["bsdf"] = mi.load_dict(material)
    mesh = mi.Mesh("grid", x.size, faces.size // 3, properties, has_vertex_texcoords=True)
    buffers = mi.traverse(mesh)
    buffers["vertex_positions"] = np.dstack([x, y, -heights_mm]).astype(np.float32).ravel()
    places = [(axis - axis.min()) / np.ptp(axis) for axis in (x, y)]
    buffers["vertex_texcoords"] = np.dstack(places).astype(np.float32).ravel()
    buffers["faces"] = faces.ravel()
    buffers.update()
    return mesh
