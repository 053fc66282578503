"""What a result is drawn and stored as. Light enough for the web process."""

import csv
import io
from collections.abc import Collection, Sequence
from dataclasses import astuple, fields

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from workers.coating.figures import Classes, Stone, StoneIds
from workers.coating.film import Film, rgb_of
from workers.coating.lighting import Pixels

TINT = 0.5
OUTLINE, LEFT_OUT = (255, 255, 255), (128, 128, 128)
HATCH_PX = 10
LEAST_NUMBERED_PX = 24


def map_png(codes: NDArray[np.uint8] | NDArray[np.uint16]) -> bytes:
    """Grey, of 8 or 16 bits, where each level is a class or a stone's number."""
    stream = io.BytesIO()
    Image.fromarray(codes).save(stream, "PNG")
    return stream.getvalue()


def overlay(
    photo: Pixels,
    stone_ids: StoneIds,
    classes: Classes,
    stones: Sequence[Stone] = (),
    left_out: Collection[int] = (),
) -> Pixels:
    """Films are tinted and stones numbered. Those left out are hatched instead."""
    is_out = np.isin(stone_ids, [*left_out, *(each.id for each in stones if not each.counted)])
    is_tinted = (stone_ids > 0) & (classes > 0) & ~is_out
    colours = np.array([rgb_of(film) for film in Film])
    drawn = photo.copy()
    drawn[is_tinted] = (1 - TINT) * photo[is_tinted] + TINT * colours[classes[is_tinted]]
    rows, columns = np.ogrid[: photo.shape[0], : photo.shape[1]]
    drawn[is_out & ((rows + columns) % HATCH_PX < 3)] = LEFT_OUT
    drawn[_outlines(stone_ids)] = OUTLINE
    return _numbered(drawn, stones)


def stones_csv(stones: Sequence[Stone]) -> bytes:
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(each.name for each in fields(Stone))
    writer.writerows(map(astuple, stones))
    return stream.getvalue().encode()


def _outlines(stone_ids: StoneIds) -> NDArray[np.bool_]:
    padded = np.pad(stone_ids, ((0, 1), (0, 1)), mode="edge")
    return (stone_ids != padded[1:, :-1]) | (stone_ids != padded[:-1, 1:])


def _numbered(drawn: Pixels, stones: Sequence[Stone]) -> Pixels:
    image = Image.fromarray(drawn)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(13)
    for stone in stones:
        if min(stone.width_px, stone.height_px) >= LEAST_NUMBERED_PX:
            place = (stone.x_px, stone.y_px)
            pen.text(place, str(stone.id), "white", font, "mm", stroke_width=1, stroke_fill="black")
    return np.asarray(image)
