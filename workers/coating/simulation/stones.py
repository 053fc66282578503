"""Crushed stones with their films, as maps seen from above. Lengths are in pixels."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from workers.coating.simulation.materials import AGGREGATES, Aggregate
from workers.coating.simulation.scene import Scene
from workers.images import smooth_noise

Map = NDArray[np.float32]

# By class from bare to thick: the film's optical depth in red, there and back. Less bitumen's own
# level, the paper's Table 1 gives about 0.4 of bare stone for insufficient and 0.1 for thin.
DEPTHS = np.array([[0, 0.1], [0.9, 1.7], [2.6, 4.0], [7, 12]], np.float32)
# The share of the stone's own relief that shows through each.
RELIEF = np.array([1, 1, 0.8, 0.08], np.float32)
# The logarithm of a step towards brown.
WARMER = np.array([0.3, -0.3, -1.1])
# Markers lie in this share of the shorter side, all round.
BORDER = 0.1
PLACING_TRIES = 300


@dataclass
class Stones:
    ids: NDArray[np.int32]
    classes: NDArray[np.uint8]
    height: Map
    relief: Map
    optical_depth: Map
    albedo: Map

    @classmethod
    def none(cls, shape: tuple[int, int]) -> "Stones":
        maps = [np.zeros(size, np.float32) for size in (shape, shape, shape, (*shape, 3))]
        return cls(np.zeros(shape, np.int32), np.zeros(shape, np.uint8), *maps)

    def add(self, stone: "Stones", top: int, left: int, number: int) -> None:
        window = np.s_[top : top + len(stone.ids), left : left + len(stone.ids)]
        shown = (stone.ids > 0) & (self.ids[window] == 0)
        for name, layer in vars(stone).items():
            getattr(self, name)[window][shown] = layer[shown]
        self.ids[window][shown] = number


@dataclass(frozen=True)
class Character:
    """What all the stones of a tray share."""

    aggregate: Aggregate
    # How much the film's edge follows flecks, and ridges.
    flecks: float
    wear: float
    # The optical depth of what is left on stone that counts as bare, at most.
    stain: float
    # The slope of a thick film's own ripples.
    wrinkles: float
    # The share of light that a stone's foot loses to its neighbours and its own overhang.
    occlusion: float


def lay_stones(scene: Scene) -> Stones:
    """Fewer than asked for, if the tray has no room."""
    rng = np.random.default_rng([scene.seed, scene.batch, 1])
    tray = Stones.none((scene.height_px, scene.width_px))
    places: list[NDArray] = []
    character = _character(scene)
    for _ in range(scene.stones):
        stone = _stone(rng, scene, character)
        touches = bool(places) and rng.random() < scene.touching
        place = _find_place(rng, scene, tray, stone, places if touches else [])
        if place is not None:
            places.append(place + len(stone.ids) / 2)
            tray.add(stone, int(place[0]), int(place[1]), len(places))
    return tray


def _find_place(
    rng: np.random.Generator, scene: Scene, tray: Stones, stone: Stones, against: list[NDArray]
) -> NDArray | None:
    side, gap = len(stone.ids), max(3, scene.stone_px // 7)
    border = BORDER * min(tray.ids.shape) * (1 if scene.markers else 0.2)
    room = np.array(tray.ids.shape) - side - border
    body = stone.ids > 0
    berth = cv2.dilate(body.astype(np.uint8), np.ones((2 * gap, 2 * gap), np.uint8)) > 0
    for _ in range(PLACING_TRIES if room.min() > border else 0):
        place = rng.uniform(border, room)
        if against:
            turn = rng.uniform(0, 2 * np.pi)
            reach = scene.stone_px * rng.uniform(0.7, 1.2) * np.array([np.sin(turn), np.cos(turn)])
            place = np.clip(against[rng.integers(len(against))] + reach - side / 2, border, room)
        top, left = place.astype(int)
        taken = tray.ids[top : top + side, left : left + side] > 0
        overlap = np.count_nonzero(taken & body) / np.count_nonzero(body)
        if (0 < overlap < 0.012) if against else not (taken & berth).any():
            return place
    return _find_place(rng, scene, tray, stone, []) if against else None


def _character(scene: Scene) -> Character:
    rng, variety = np.random.default_rng([scene.seed, 4]), scene.variety
    named = AGGREGATES[scene.aggregate]
    warmth = rng.uniform(-0.25, 0.5) * WARMER
    tint = np.exp(variety * (rng.uniform(-1.0, 0.5) + warmth + rng.normal(0, 0.04, 3)))
    grain_tint = tint * np.exp(variety * rng.uniform(-0.5, 0.3))
    aggregate = replace(
        named,
        colour=tuple((tint * named.colour).tolist()),
        grain_colour=tuple((grain_tint * named.grain_colour).tolist()),
        grain_size=named.grain_size * 2 ** (variety * rng.uniform(0, 1.5)),
    )
    wear = 7 if scene.chipped else 2.6
    strays = variety * rng.random(5) ** (1.5, 2, 0.7, 2, 0.7) * (1.1, wear, 0.4, 0.35, 0.8)
    return Character(aggregate, *strays.tolist())


def _stone(rng: np.random.Generator, scene: Scene, character: Character) -> Stones:
    width = scene.stone_px * rng.uniform(0.82, 1.18)
    height, inside = _shape(rng, width)
    classes, within_class = _film(rng.spawn(1)[0], scene, character, height, inside, width)
    least, most = DEPTHS[classes - 1, 0], DEPTHS[classes - 1, 1]
    grain = max(2.0, width / 45)
    roughness = smooth_noise(rng, height.shape, grain) * np.float32(grain * rng.uniform(0.15, 0.22))
    ripples = smooth_noise(rng, height.shape, 2.5 * grain) * (2.5 * grain * character.wrinkles)
    stain = (rng.random() + 0.3 * smooth_noise(rng, height.shape, width / 4)).clip(0, 1)
    light = 1 - character.occlusion * np.exp(-height.clip(0) / (0.12 * width))
    light *= np.exp(rng.normal(0, 0.25 * scene.variety))
    if scene.chipped:
        # No film that is left lets light through, and worn stone is unevenly dull.
        least, most = (depth + 3 * (classes > 2) for depth in (least, most))
        dullness = rng.uniform(0, 1) + 0.45 * smooth_noise(rng, height.shape, width / 6)
        light *= np.exp(scene.variety * (0.25 - dullness))
    albedo = _albedo(rng, character.aggregate, height.shape, width) * light[..., None]
    if scene.mottle:
        warmth = rng.normal(0, 0.7) + 0.7 * smooth_noise(rng, height.shape, width / 4)
        albedo *= np.exp(scene.mottle * warmth[..., None] * WARMER)
    return Stones(
        ids=inside.astype(np.int32),
        classes=classes,
        height=height,
        relief=roughness * cv2.blur(RELIEF[classes - 1], (3, 3)) + ripples,
        optical_depth=least
        + (most - least) * within_class
        + character.stain * stain * (classes == 1),
        albedo=albedo,
    )


def _shape(rng: np.random.Generator, width: float) -> tuple[Map, NDArray[np.bool_]]:
    """A polyhedron with worn edges: a ring of steep faces under a few gentle ones."""
    half = int(0.8 * width)
    y, x = np.mgrid[-half:half, -half:half].astype(np.float32)
    faces = int(rng.integers(7, 11))
    turns = 2 * np.pi * (np.arange(faces) + rng.uniform(-0.3, 0.3, faces)) / faces
    stretch, axis = rng.uniform(1, 1.22), rng.uniform(0, np.pi)
    reach = np.hypot(stretch * np.cos(turns - axis), np.sin(turns - axis) / stretch) * width / 2
    reach *= rng.uniform(0.85, 1.02, faces)
    wobble = smooth_noise(rng, x.shape, width / 5) * np.float32(0.012 * width)
    inward = np.array(
        [r - x * np.cos(t) - y * np.sin(t) for r, t in zip(reach, turns, strict=True)]
    )
    inward = inward.astype(np.float32) + wobble
    edge = np.minimum(inward.min(axis=0), half - 2 - np.hypot(x, y))
    sides = (inward * rng.uniform(0.7, 2.0, (faces, 1, 1)).astype(np.float32)).min(axis=0)
    tops = [0.24 * width + a * x + b * y for a, b in rng.normal(0, 0.25, (3, 2)).tolist()]
    height = np.minimum(sides, np.min(tops, axis=0) + wobble)
    height = cv2.GaussianBlur(height, (0, 0), width / 50) + np.sqrt(edge.clip(0, width / 25) * 4)
    return height.astype(np.float32), edge > 0


def _film(
    rng: np.random.Generator,
    scene: Scene,
    character: Character,
    height: Map,
    inside: NDArray[np.bool_],
    width: float,
) -> tuple[NDArray[np.uint8], Map]:
    """Classes, and each pixel's place within its class. Film leaves in patches and off ridges."""
    ridges = height - cv2.GaussianBlur(height, (0, 0), width / 14)
    field = smooth_noise(rng, height.shape, width / rng.uniform(2, 3.5))
    field += 0.16 * smooth_noise(rng, height.shape, width / 12)
    field -= rng.uniform(0, 0.5) * ridges / ridges[inside].std()
    field += character.flecks * smooth_noise(rng, height.shape, max(3, width / rng.uniform(7, 20)))
    crests = height - cv2.GaussianBlur(height, (0, 0), width / 40)
    if scene.chipped:
        crests *= cv2.erode(inside.view(np.uint8), np.ones((int(width / 7),) * 2, np.uint8))
    field -= character.wear * (crests / crests[inside].std()).clip(-0.5, 2)
    shares = rng.gamma((12 - 9 * scene.variety) * np.array(scene.shares))
    ends = np.cumsum([0, *shares]) / shares.sum()
    rank = np.zeros(height.shape)
    rank[inside] = (field[inside].argsort().argsort() + 0.5) / inside.sum()
    index = (np.searchsorted(ends, rank, side="right") - 1).clip(0, 3)
    within = (rank - ends[index]) / np.maximum(np.diff(ends)[index], 1e-9)
    return (index + 1).astype(np.uint8), within.astype(np.float32)


def _albedo(
    rng: np.random.Generator, aggregate: Aggregate, shape: tuple[int, ...], width: float
) -> Map:
    grains = smooth_noise(rng, shape, max(1.5, aggregate.grain_size * width))
    second = grains > np.quantile(grains, 1 - aggregate.grain_share)
    colour = np.array([aggregate.colour, aggregate.grain_colour], np.float32)[second.astype(int)]
    tint = np.exp(rng.normal(0, 0.1) + rng.normal(0, 0.025, 3)).astype(np.float32)
    return colour * tint * np.exp(0.08 * smooth_noise(rng, shape, width / 8))[..., None]
