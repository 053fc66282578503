"""A consortium of imaginary laboratories, which the sample's organisation coordinates."""

import csv
import io
from collections.abc import Iterator
from itertools import count, product
from typing import Any

import numpy as np

from roadqa.accounts.models import Organisation, User
from roadqa.accounts.organisations import first_free_name
from roadqa.interlab.membership import admit
from roadqa.interlab.models import Consortium, Contribution, Member
from roadqa.interlab.preparing import Draft, store
from roadqa.interlab.rounds.sample import add_sample_round
from roadqa.interlab.vocabulary import STANDARD
from roadqa.projects.models import Project
from workers.coating.pictures import map_png
from workers.coating.pooling import images, packing
from workers.coating.pooling.entries import Entry
from workers.coating.simulation.render import render
from workers.coating.simulation.scene import Scene

# Coverage in % after 24 h, what each binder and additive adds, and each laboratory's habit.
STONES = {
    ("Limestone", "Valley quarry"): 80,
    ("Basalt", "Ridge quarry"): 68,
    ("Greywacke", "Coast quarry"): 55,
    ("Granite", "Moor quarry"): 42,
    ("Granite", "Forest quarry"): 33,
}
BINDERS = {"50/70": 0, "70/100": -5, "PMB 45/80-65": 12}
ADDITIVES = {("", None): 0, ("Amine", 0.3): 0.55, ("Silane", 0.1): 0.4}
HABITS_PCT = (-4, 1, 5, -1)
ROLLING = {
    "procedure": STANDARD["rolling_bottle"].label,
    "scale": "en_12697_11",
    "basis": "measured",
}
Trays = list[tuple[Entry, dict[str, bytes]]]


def files() -> list[tuple[list[Entry], Trays]]:
    return [(list(_by_eye(number)), list(_trays(number))) for number in range(len(HABITS_PCT))]


def download() -> bytes:
    text = io.StringIO()
    rows = csv.writer(text)
    headings = ("Aggregate", "Source", "Binder", "Additive", "Dose (%)", "Procedure", "Time (h)")
    rows.writerow((*headings, "Year", "Coverage (%)"))
    for it in list(_by_eye(0, seed=10))[::6]:
        materials = (it.aggregate, it.source, it.binder, it.additive, it.additive_pct)
        rows.writerow((*materials, "EN 12697-11", it.conditioning_h, it.year, it.coverage_pct))
    return text.getvalue().encode()


def add(project: Project, user: User, made: list[tuple[list[Entry], Trays]]) -> None:
    consortium = Consortium.objects.create(
        name="Sample consortium",
        description="Generated data from imaginary laboratories. It goes with the sample project.",
        sample_project=project,
    )
    members = [admit(consortium, project.organisation, is_coordinator=True)]
    members += [admit(consortium, _new_laboratory()) for _ in made[1:]]
    for number, (member, (entries, trays)) in enumerate(zip(members, made, strict=True)):
        _contribute(member, entries, trays, is_named=number == 1)
    add_sample_round(consortium, user)
    consortium.revise()


def _new_laboratory() -> Organisation:
    name = first_free_name(f"Sample laboratory {number}" for number in count(1))
    return Organisation.objects.create(name=name, kind=Organisation.Kind.LABORATORY)


def _contribute(member: Member, entries: list[Entry], trays: Trays, is_named: bool) -> None:
    draft = Draft(
        member.contributions.create(
            origin=Contribution.Origin.TABLE, is_named=is_named, with_images=True
        )
    )
    draft.findings.entries = {f"row {number}": entry for number, entry in enumerate(entries)}
    for number, (entry, stripped) in enumerate(trays):
        draft.findings.entries[f"tray {number}"] = entry
        draft.keep_images(f"tray {number}", stripped)
    store(draft)
    member.contributions.update(state=Contribution.State.SHARED)


def _by_eye(laboratory: int, seed: int = 0) -> Iterator[Entry]:
    rng = np.random.default_rng(laboratory + seed)
    for stone, binder, additive in product(STONES, BINDERS, ADDITIVES):
        plain_pct = STONES[stone] + BINDERS[binder]
        lost_pct, year = (
            (100 - plain_pct) * (1 - ADDITIVES[additive]),
            int(rng.integers(2019, 2026)),
        )
        names = ("aggregate", "source", "binder", "additive", "additive_pct")
        fields: dict[str, Any] = (
            dict(zip(names, (*stone, binder, *additive), strict=True)) | ROLLING
        )
        for hours, share in [(6, 0.5), (24, 1), (24, 1), (24, 1)] if rng.random() < 0.8 else []:
            seen_pct = 100 - share * lost_pct + HABITS_PCT[laboratory] + rng.normal(0, 4)
            read = {"conditioning_h": hours, "coverage_pct": min(100, 5 * round(seen_pct / 5))}
            yield Entry(**fields, **read, method="visual", year=year)


def _trays(laboratory: int) -> Iterator[tuple[Entry, dict[str, bytes]]]:
    for number, (aggregate, source) in enumerate(list(STONES)[:: 3 - laboratory % 2][:2]):
        bare = 1 - STONES[aggregate, source] / 100
        size: dict[str, Any] = {"stones": 6, "stone_px": 80, "width_px": 440, "height_px": 330}
        scene: dict[str, Any] = {"aggregate": aggregate.lower(), "shares": (bare, 0, 0, 1 - bare)}
        tray = render(Scene(seed=10 * laboratory + number, **scene | size))
        classes = map_png(tray.classes)
        files = {packing.PHOTO: tray.jpegs()[0], packing.STONES: map_png(tray.stones.astype("u2"))}
        fields: dict[str, Any] = {"aggregate": aggregate, "source": source, "binder": "50/70"}
        fields |= {"conditioning_h": 24, "year": 2025, "coverage_pct": round(tray.coverage_pct, 1)}
        stripped = images.stripped(files | {packing.CLASSES: classes, packing.LABELS: classes})
        yield Entry(**fields | ROLLING, method="photo"), stripped
