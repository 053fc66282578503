"""A reading's maps of stones and films, which RoadQA wrote itself and the web process may open."""

import io
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from roadqa.coating.models import GradeTree, Reading
from roadqa.results.artefacts import artefact_file, keep_artefact
from workers.coating.corrections.acts import Act, Adopt
from workers.coating.corrections.replay import Corrected, replay
from workers.coating.figures import Classes, Figures, measure
from workers.coating.learning.grade_tree import GradeTree as Tree
from workers.coating.pictures import map_png, overlay, stones_csv
from workers.coating.spec import GRADE
from workers.refusals import CannotRead

PHOTO, STONES, CLASSES = "photo.jpg", "stones.png", "classes.png"
OVERLAY, TABLE = "overlay.jpg", "stones.csv"


def stored_path(project_id: int, sha256: str) -> Path:
    if not (path := artefact_file(project_id, sha256).local_path()).exists():
        raise CannotRead(
            "maps_missing", "This tray's pictures are missing from the server. Analyse it again."
        )
    return path


def corrected(project_id: int, reading: Reading, acts: Sequence[Act] = ()) -> Corrected:
    """Shared between requests, so it must not be changed."""
    return _replayed(project_id, reading.artefacts[STONES], reading.artefacts[CLASSES], tuple(acts))


@lru_cache(maxsize=6)
def _replayed(project_id: int, stones: str, classes: str, acts: tuple[Act, ...]) -> Corrected:
    def read(sha256: str, kind: type) -> NDArray:
        return _read(stored_path(project_id, sha256), kind)

    def preview(act: Adopt) -> Classes | None:
        return read(act.classes, np.uint8) if act.over == classes else None

    return replay(read(stones, np.uint16), read(classes, np.uint8), acts, preview)


def figures_of(tray: Corrected, reading: Reading) -> Figures:
    return measure(
        tray.stone_ids,
        tray.classes,
        shows_thickness=reading.shows_thickness,
        is_loose=reading.is_loose,
        left_out=tray.left_out,
        grade_overrides={stone: act.grade for stone, act in tray.grades.items()},
        grade_rule=Tree.model_validate(reading.tree.tree).grades if reading.tree else None,
    )


def regrade(project_id: int, reading: Reading, tree: GradeTree | None) -> None:
    """Gives a new reading the laboratory's own grades."""
    if tree is None or not reading.shows_thickness:
        return
    reading.tree = tree
    figures = figures_of(corrected(project_id, reading), reading)
    graded = {name: it for name, it in figures.values().items() if name.startswith(GRADE.key)}
    reading.values = reading.values | graded
    reading.bases = dict.fromkeys(graded, reading.bases[GRADE.key]) | reading.bases
    reading.notes = reading.notes | {GRADE.key: f"Median of the stones, by {str(tree).lower()}"}
    reading.stones = [stone.as_row() for stone in figures.stones if stone.counted]
    reading.artefacts = reading.artefacts | {
        TABLE: keep_artefact(project_id, stones_csv(figures.stones))
    }


def keep_confirmed(
    project_id: int, photo: str, tray: Corrected, figures: Figures
) -> dict[str, str]:
    """The same artefacts as the method makes. `photo` is the hash of its photo.jpg."""
    pixels, drawn = _read(stored_path(project_id, photo), np.uint8), io.BytesIO()
    tinted = overlay(pixels, tray.stone_ids, tray.classes, figures.stones, tray.left_out)
    Image.fromarray(tinted).save(drawn, "JPEG", quality=90)
    made = {
        OVERLAY: drawn.getvalue(),
        STONES: map_png(tray.stone_ids),
        CLASSES: map_png(tray.classes),
        TABLE: stones_csv(figures.stones),
    }
    return {PHOTO: photo, **{name: keep_artefact(project_id, it) for name, it in made.items()}}


def keep_map(project_id: int, classes: Classes) -> str:
    return keep_artefact(project_id, map_png(classes))


def packed_png(tray: Corrected) -> bytes:
    """For the browser, whose canvas has 8 bits a colour: the film in red, the stone in the rest."""
    high, low = np.divmod(tray.stone_ids, 256)
    levels, stream = np.dstack([tray.classes, high, low]).astype(np.uint8), io.BytesIO()
    Image.fromarray(levels).save(stream, "PNG", compress_level=1)
    return stream.getvalue()


def _read(path: Path, kind: type) -> NDArray:
    with Image.open(path) as image:
        return np.asarray(image).astype(kind)
