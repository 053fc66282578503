"""Rendered trays: rolling bottles with and without an additive, and a boiling test in a cabinet."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from roadqa.accounts.models import User
from roadqa.coating.recording import add_estimate, add_photos, record_tray
from roadqa.projects.models import Project
from roadqa.uploads.store import store_upload
from roadqa.workspace.samples import scene
from workers.coating.scales import nearest_five_pct
from workers.coating.simulation.render import render
from workers.coating.simulation.scene import Scene

OPERATORS = ("Sample operator A", "Sample operator B")
OPERATOR_SD_PCT = 3
SHARED = {"source": "Sample quarry", "binder": "50/70", "tested_on": scene.TESTED_ON}
SMALL: dict[str, Any] = {"stones": 7, "stone_px": 60, "width_px": 380, "height_px": 285}
# Film thickness shows only on larger stones.
CLOSE_UP: dict[str, Any] = {"stones": 8, "stone_px": 88, "width_px": 560, "height_px": 420}
# The share of bare stone, by additive and by hours of rolling.
BARE = {("", 6): 0.3, ("", 24): 0.6, ("Amine", 6): 0.08, ("Amine", 24): 0.2}


@dataclass(frozen=True)
class SampleTray:
    record: dict[str, Any]
    photos: list[bytes]
    estimates_pct: list[int]


def files() -> Iterator[SampleTray]:
    for seed, ((additive, hours), bottle) in enumerate(product(BARE, "123")):
        record = {"aggregate": "Granite", "procedure": "rolling_bottle", "bottle": bottle}
        dosed = {"additive": additive, "additive_pct": 0.3} if additive else {}
        shown = _scene(seed, "granite", BARE[additive, hours], lights=1)
        yield _tray({**record, **dosed, "conditioning_h": hours}, shown, len(OPERATORS))
    for seed, bottle in enumerate("123", 20):
        record = {"aggregate": "Limestone", "procedure": "boiling", "bottle": bottle}
        shown = _scene(seed, "limestone", 0.12, lights=3)
        # The last waits for its second operator, to show blind entry.
        yield _tray({**record, "conditioning_h": 0.5}, shown, 1 if bottle == "3" else 2)


def add(project: Project, user: User, trays: list[SampleTray]) -> None:
    for each in trays:
        tray = record_tray(project, user, each.record, held_for=len(OPERATORS))
        for operator, coverage_pct in zip(OPERATORS, each.estimates_pct, strict=False):
            add_estimate(tray, user, operator, coverage_pct)
        named = {f"sample-tray-{tray.pk}-{n}.jpg": it for n, it in enumerate(each.photos, 1)}
        add_photos(
            tray, user, [(store_upload(project, n, it, user)[0], n) for n, it in named.items()]
        )


def download() -> bytes:
    return render(Scene(seed=40, aggregate="granite", touching=0.3)).jpegs()[0]


def _scene(seed: int, aggregate: str, bare: float, lights: int) -> Scene:
    shares = (bare, 0.1 * (1 - bare), 0.3 * (1 - bare), 0.6 * (1 - bare))
    size = CLOSE_UP if lights > 1 else SMALL
    return Scene(seed=seed, aggregate=aggregate, lights=lights, shares=shares, **size)


def _tray(record: dict[str, Any], shown: Scene, operator_count: int) -> SampleTray:
    rendering, rng = render(shown), np.random.default_rng(shown.seed)
    seen_pct = rng.normal(rendering.coverage_pct, OPERATOR_SD_PCT, operator_count).clip(0, 100)
    said = {**SHARED, **record, "purpose": "trial", "remarks": scene.NOTE}
    return SampleTray(said, rendering.jpegs(), list(map(nearest_five_pct, seen_pct)))
