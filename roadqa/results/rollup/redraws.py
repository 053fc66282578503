"""Where a project's latest changes lie, so that what is drawn elsewhere can be kept."""

import secrets
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from roadqa.results.models import Block, Redraw
from roadqa.results.rollup import cells as c
from roadqa.web.prepared import fetched, prepared

# The list then starts anew, and with it everything is drawn again.
MOST_REDRAWS = 40


class Change(NamedTuple):
    """With no `site`, it is on several sites or on none. With no `box`, it is not on the map."""

    mark: str
    quantities: list[str]
    site: int | None
    from_m: float | None
    to_m: float | None
    box: c.Box | None


# A quantity, and packed cells of it.
Outline = tuple[str, np.ndarray]


def outlines_in(blocks: QuerySet[Block], test_ids: Collection[int]) -> list[Outline]:
    """The coarsest cells of these tests. They are few, and reach as far as all their values."""
    coarsest = blocks.filter(last_level=c.COARSEST).values_list("quantity", "first_level", "cells")
    unpacked = [(key, c.from_bytes([cells], level == c.EXACT)) for key, level, cells in coarsest]
    ids = np.fromiter(test_ids, np.int64)
    theirs = [(key, cells[np.isin(cells["test"], ids)]) for key, cells in unpacked]
    return [(key, cells) for key, cells in theirs if len(cells)]


def note_change(project_id: int, outlines: Sequence[Outline]) -> None:
    """`outlines` has the changed tests both as they were and as they are."""
    if not outlines:
        return
    earlier = Redraw.objects.filter(project=project_id)
    if earlier.count() >= MOST_REDRAWS:
        earlier.delete()
    names = ("site", "from_m", "to_m", "lon", "lat")
    cells = {name: np.concatenate([each[name] for _, each in outlines]) for name in names}
    Redraw.objects.create(
        project_id=project_id,
        mark=secrets.token_hex(6),
        quantities=" ".join(sorted({key for key, _ in outlines})),
        **_stretch(cells),
        **_box(cells),
    )


def _stretch(cells: dict[str, np.ndarray]) -> dict[str, Any]:
    is_placed = np.isfinite(cells["from_m"]) & (cells["site"] > 0)
    sites = np.unique(cells["site"][is_placed]).tolist()
    if len(sites) != 1:
        return {}
    from_m, to_m = cells["from_m"][is_placed].min(), cells["to_m"][is_placed].max()
    return {"site": sites[0], "from_m": float(from_m), "to_m": float(to_m)}


def _box(cells: dict[str, np.ndarray]) -> dict[str, float]:
    west, south, east, north = (side[np.isfinite(cells["lon"])] for side in c.packed_reach(cells))
    if not len(west):
        return {}
    return {"west": west.min(), "south": south.min(), "east": east.max(), "north": north.max()}


def changes_of(project_id: int) -> list[Change]:
    """Oldest first."""
    return [
        Change(mark, keys.split(), site, from_m, to_m, None if None in box else tuple(box))
        for mark, keys, site, from_m, to_m, *box in fetched(_redraws(project_id))
    ]


@prepared
def _redraws(project_id: int) -> QuerySet[Redraw, Any]:
    redraws = Redraw.objects.filter(project=project_id).order_by("pk")
    return redraws.values_list(*Change._fields[:-1], "west", "south", "east", "north")
