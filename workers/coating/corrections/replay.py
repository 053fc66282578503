"""A tray's maps with its corrections applied, in the order that they were made."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from workers.coating.corrections.acts import (
    Act,
    Adopt,
    Brush,
    Exclude,
    Grade,
    Merge,
    Outline,
    Point,
    Split,
)
from workers.coating.figures import Classes, StoneIds
from workers.coating.film import BACKGROUND

# Wide enough that the two sides do not touch at a corner.
CUT_RADIUS_PX = 1.0
# A smaller piece of a stone is a sliver that the line clipped, and no stone of its own.
LEAST_PIECE = 0.04
# An outline is mostly new ground, or it went round a stone that was already found.
LEAST_NEW_SHARE, LEAST_NEW_PX = 0.5, 25

Box = tuple[slice, ...]
Mask = NDArray[np.bool_]


@dataclass
class Corrected:
    stone_ids: StoneIds
    classes: Classes
    # The film that a person brushed, and 0 elsewhere.
    strokes: Classes
    left_out: set[int] = field(default_factory=set)
    grades: dict[int, Grade] = field(default_factory=dict)
    # For each act, whether it found anything to work on.
    applied: list[bool] = field(default_factory=list)

    def stone_at(self, point: Point) -> int:
        x, y = pixels_of([point], self.stone_ids.shape)[0]
        return int(self.stone_ids[y, x])


def replay(
    stone_ids: StoneIds,
    classes: Classes,
    acts: Iterable[Act],
    preview: Callable[[Adopt], Classes | None] = lambda act: None,
) -> Corrected:
    """`preview` gives the map that an act takes, or None if that was made over another."""
    tray = Corrected(stone_ids.copy(), classes.copy(), np.zeros_like(classes))
    for act in acts:
        is_applied = _adopt(tray, preview(act)) if isinstance(act, Adopt) else _apply(tray, act)
        tray.applied.append(is_applied)
    return tray


def pixels_of(points: Sequence[Point], shape: tuple[int, ...]) -> NDArray[np.intp]:
    size = np.array([shape[1], shape[0]])
    return np.minimum((np.array(points) * size).astype(np.intp), size - 1)


def _apply(tray: Corrected, act: Act) -> bool:
    match act:
        case Split():
            return _split(tray, act)
        case Outline():
            return _outline(tray, act)
        case Merge():
            return _merge(tray, act)
        case Brush():
            return _brush(tray, act)
        case Exclude() if stone := tray.stone_at(act.point):
            (tray.left_out.add if act.kind == "exclude" else tray.left_out.discard)(stone)
        case Grade() if stone := tray.stone_at(act.point):
            tray.grades[stone] = act
        case _:
            return False
    return True


def _adopt(tray: Corrected, classes: Classes | None) -> bool:
    if classes is None:
        return False
    free = (tray.stone_ids > 0) & (tray.strokes == 0) & (classes > 0)
    tray.classes[free] = classes[free]
    return True


def _brush(tray: Corrected, act: Brush) -> bool:
    box, stroke = _stroke(act.points, act.radius * tray.classes.shape[1], tray.classes.shape)
    stroke &= tray.stone_ids[box] > 0
    tray.classes[box][stroke] = tray.strokes[box][stroke] = act.film
    if act.film == BACKGROUND:
        tray.stone_ids[box][stroke] = 0
    return bool(stroke.any())


def _outline(tray: Corrected, act: Outline) -> bool:
    mark = Image.new("1", tray.stone_ids.shape[::-1])
    corners = pixels_of(act.points, tray.stone_ids.shape)
    ImageDraw.Draw(mark).polygon(corners.ravel().tolist(), fill=1)
    inside = np.array(mark, bool)
    new = inside & (tray.stone_ids == 0)
    if new.sum() < max(LEAST_NEW_PX, LEAST_NEW_SHARE * inside.sum()):
        return False
    # Past the numbers of stones that were brushed away, whose corrections must not come back.
    tray.stone_ids[new] = max(int(tray.stone_ids.max()), *tray.left_out, *tray.grades, 0) + 1
    tray.classes[new] = act.film
    return True


def _merge(tray: Corrected, act: Merge) -> bool:
    stones = sorted({tray.stone_at(point) for point in act.points} - {0})
    if len(stones) < 2:
        return False
    tray.stone_ids[np.isin(tray.stone_ids, stones[1:])] = stones[0]
    if not tray.left_out.issuperset(stones):
        tray.left_out.discard(stones[0])
    tray.left_out.difference_update(stones[1:])
    for stone in stones:
        tray.grades.pop(stone, None)
    return True


def _split(tray: Corrected, act: Split) -> bool:
    box, stroke = _stroke(act.points, CUT_RADIUS_PX, tray.stone_ids.shape)
    line = np.zeros(tray.stone_ids.shape, bool)
    line[box] = stroke
    crossed = set(np.unique(tray.stone_ids[box][stroke]).tolist()) - {0}
    boxes = ndimage.find_objects(tray.stone_ids)
    return sum(_part(tray, stone, boxes[stone - 1], line) for stone in sorted(crossed)) > 0


def _part(tray: Corrected, stone: int, box: Box, line: Mask) -> bool:
    """The line's own pixels go to the nearest piece, so that splitting moves no coverage."""
    whole = tray.stone_ids[box] == stone
    pieces, kept = _pieces(whole & ~line[box])
    if len(kept) <= len(_pieces(whole)[1]):
        return False
    _, nearest = ndimage.distance_transform_edt(~np.isin(pieces, kept), return_indices=True)
    owners = pieces[tuple(nearest)]
    for number, piece in enumerate(kept[1:], int(tray.stone_ids.max()) + 1):
        tray.stone_ids[box][whole & (owners == piece)] = number
        if stone in tray.left_out:
            tray.left_out.add(number)
    tray.grades.pop(stone, None)
    return True


def _pieces(mask: Mask) -> tuple[NDArray[np.integer], list[int]]:
    pieces, _ = ndimage.label(mask)
    areas = np.bincount(pieces[mask], minlength=1)
    return pieces, np.flatnonzero(areas > LEAST_PIECE * areas.sum()).tolist()


def _stroke(points: Sequence[Point], radius_px: float, shape: tuple[int, ...]) -> tuple[Box, Mask]:
    """A round pen's mark, within the box that holds it."""
    pixels, reach = pixels_of(points, shape), int(radius_px) + 1
    left, top = np.maximum(pixels.min(axis=0) - reach, 0).tolist()
    right, bottom = np.minimum(pixels.max(axis=0) + reach + 1, (shape[1], shape[0])).tolist()
    mark = Image.new("1", (right - left, bottom - top))
    pen, path = ImageDraw.Draw(mark), [(x - left, y - top) for x, y in pixels.tolist()]
    pen.line(path, fill=1, width=round(2 * radius_px) + 1)
    for centre in path:
        pen.circle(centre, radius_px, fill=1)
    return (slice(top, bottom), slice(left, right)), np.array(mark, bool)
