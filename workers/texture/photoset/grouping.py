"""Sorting a day's photos into sets, from a small summary of each that can be stored as JSON."""

import base64
import math
import re
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

import numpy as np
from pydantic import BaseModel, ConfigDict

from workers.contract import InputFile
from workers.formats.photos import read_facts, read_photo
from workers.geometry.units import METRES_PER_DEGREE
from workers.texture.frame.markers import find_markers
from workers.texture.frame.window import shows_whole_window
from workers.texture.photoset.likeness import (
    SAME_SPOT,
    SHAPE,
    Fingerprint,
    fingerprint_of,
    likeness,
)
from workers.texture.photoset.spec import MOST_PHOTOS

SUMMARY_PX = 1000
# A spot's photos are taken within seconds of each other, and a retake within minutes.
SET_GAP_S, RETAKE_GAP_S = 45, 600
# Two fixes of one spot differ by less than this plus the accuracy that they state.
SAME_PLACE_M = 15
# Each window is compared with this many before it, so the work grows only with the count.
# With no clock, names may be in any order.
LOOK_BACK, UNDATED_LOOK_BACK = 2 * MOST_PHOTOS, 200


class PhotoSummary(BaseModel):
    """`window` is a fingerprint in base64, if the photo shows pavement in the whole window."""

    model_config = ConfigDict(frozen=True)

    name: str
    camera: str | None = None
    taken_at: datetime | None = None
    latitude: float | None = None
    longitude: float | None = None
    accuracy_m: float | None = None
    shows_frame: bool = False
    window: str | None = None

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return np.frombuffer(base64.b64decode(self.window or ""), np.int8).reshape(SHAPE)


def summarise(file: InputFile) -> PhotoSummary:
    """Refuses a file that is no readable photo."""
    facts, grey = read_facts(file), read_photo(file, SUMMARY_PX, grey=True)
    markers = find_markers(grey)
    whole = markers and shows_whole_window(grey, markers)
    fingerprint = fingerprint_of(grey, markers) if markers and whole else None
    return PhotoSummary(
        name=file.name,
        camera=facts.camera,
        taken_at=facts.taken_at,
        latitude=facts.latitude,
        longitude=facts.longitude,
        accuracy_m=facts.accuracy_m,
        shows_frame=markers is not None,
        window=None if fingerprint is None else base64.b64encode(fingerprint.tobytes()).decode(),
    )


def group_photos(photos: Sequence[PhotoSummary]) -> list[list[int]]:
    """Positions in `photos`, one list for each spot, in the order taken. Each appears once.

    A group under three is no photoset. One over nine is split evenly, as repeats of its spot.
    """
    order = sorted(range(len(photos)), key=lambda number: _shooting_order(photos[number]))
    spots = _by_window([photos[number] for number in order])
    _by_time_and_place([photos[number] for number in order], spots)
    groups: dict[int, list[int]] = {}
    for place, number in enumerate(order):
        groups.setdefault(spots.get(place, -1 - place), []).append(number)
    return [
        part.tolist()
        for group in groups.values()
        for part in np.array_split(group, math.ceil(len(group) / MOST_PHOTOS))
    ]


def _shooting_order(photo: PhotoSummary) -> tuple:
    """Phone by phone; by the clock, or by name if that was stripped, with IMG_9 before IMG_10."""
    clock = photo.taken_at.replace(tzinfo=None) if photo.taken_at else datetime.max
    name = re.sub(r"\d+", lambda digits: digits[0].zfill(20), photo.name.casefold())
    return photo.camera or "", clock, name


def _by_window(photos: Sequence[PhotoSummary]) -> dict[int, int]:
    """A spot's number for each photo that shows pavement in the frame. The stones are the proof."""
    places = [place for place, photo in enumerate(photos) if photo.window]
    spots = {place: place for place in places}
    for count, place in enumerate(places):
        photo = photos[place]
        look_back = LOOK_BACK if photo.taken_at else UNDATED_LOOK_BACK
        for earlier in places[max(0, count - look_back) : count]:
            if spots[earlier] != spots[place] and _show_one_spot(photos[earlier], photo):
                joined = spots[place]
                spots = {
                    at: spots[earlier] if spot == joined else spot for at, spot in spots.items()
                }
    return spots


def _show_one_spot(one: PhotoSummary, other: PhotoSummary) -> bool:
    on_one_visit = (_seconds_apart(one, other) or 0) <= RETAKE_GAP_S
    return on_one_visit and likeness(one.fingerprint, other.fingerprint) > SAME_SPOT


def _by_time_and_place(photos: Sequence[PhotoSummary], spots: dict[int, int]) -> None:
    """In place. A spoilt photo of the frame joins the set taken with it, to be left out by name.

    Photos with no frame stay alone, unless they lie amid one set's photos.
    """
    known = dict(spots)
    for place, photo in enumerate(photos):
        if place in known:
            continue
        before, after = known.get(place - 1), known.get(place + 1)
        if before is not None and before == after:
            spots[place] = before
        elif photo.shows_frame:
            spots[place] = _nearest_spot(photos, place, spots)


def _nearest_spot(photos: Sequence[PhotoSummary], place: int, spots: dict[int, int]) -> int:
    near = [
        (gap_s, spots[other])
        for other in (place - 1, place + 1)
        if other in spots
        and (gap_s := _seconds_apart(photos[place], photos[other])) is not None
        and gap_s <= SET_GAP_S
        and not _lie_apart(photos[place], photos[other])
    ]
    return min(near)[1] if near else place


def _seconds_apart(one: PhotoSummary, other: PhotoSummary) -> float | None:
    if not (one.taken_at and other.taken_at):
        return None
    apart = one.taken_at.replace(tzinfo=None) - other.taken_at.replace(tzinfo=None)
    return abs(apart.total_seconds())


def _lie_apart(one: PhotoSummary, other: PhotoSummary) -> bool:
    if one.latitude is None or other.latitude is None:
        return False
    east = ((one.longitude or 0) - (other.longitude or 0)) * math.cos(math.radians(one.latitude))
    apart_m = METRES_PER_DEGREE * math.hypot(east, one.latitude - other.latitude)
    return apart_m > SAME_PLACE_M + (one.accuracy_m or 0) + (other.accuracy_m or 0)
