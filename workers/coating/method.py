"""The `coating` method: photos of a tray in, coverage, score and grade out."""

from collections.abc import Callable, Sequence

from workers.coating.figures import Classes, Figures, measure
from workers.coating.frames import roles_of
from workers.coating.pictures import map_png, overlay, stones_csv
from workers.coating.scales import GRADE_NOTE, ratings
from workers.coating.spec import CoatingSettings
from workers.coating.surface import segment
from workers.coating.tray import Tray, read_bare_reference, read_tray
from workers.contract import Basis, InputFile, Notice, Outcome, Progress, stage
from workers.formats.photos import jpeg_of
from workers.learning.model import Model


def analyse(
    files: Sequence[InputFile],
    settings: CoatingSettings,
    progress: Progress,
    model: Model | None = None,
) -> Outcome:
    """`rows` holds the whole stones alone, so there are `stone_count` of them."""
    tray = read_tray(files, settings, stage(progress, 0, 0.6))
    bare_reference = read_bare_reference(files, settings)
    progress(0.7)
    surface = segment(tray, bare_reference, settings, model)
    progress(0.95)
    figures = measure(
        tray.stone_ids,
        surface.classes,
        shows_thickness=surface.shows_thickness,
        is_loose=tray.is_loose,
    )
    why_not = f"There is no score or grade. {surface.why_not}"
    no_thickness = [] if surface.shows_thickness else [Notice("coverage_only", why_not)]
    cut = {} if tray.is_loose else {"cut_stone_count": len(tray.cut_ids)}
    return Outcome(
        values={**figures.values(), **cut},
        rows=[stone.as_row() for stone in figures.stones if stone.counted],
        warnings=[*tray.warnings, *no_thickness, *surface.warnings],
        basis=Basis.INDICATIVE,
        notes=_notes(figures),
        inferred=_inferred(files, settings, tray),
        artefacts=_artefacts(tray, surface.classes, figures),
    )


def _notes(figures: Figures) -> dict[str, str]:
    notes = {}
    if figures.coverage:
        rated = "; ".join(
            f"{each.label}: {each.result}" for each in ratings(figures.coverage.value)
        )
        notes["coverage_pct"] = f"By area, all but bare stone. {rated}"
    if figures.score:
        notes["score_pct"] = "100·(0.2·insufficient + 0.5·thin + thick)"
    if figures.grade:
        notes["grade"] = GRADE_NOTE
    return notes


def _inferred(files: Sequence[InputFile], settings: CoatingSettings, tray: Tray) -> dict[str, str]:
    inferred = {}
    if settings.layout == "auto":
        inferred["layout"] = "loose" if tray.is_loose else "stones"
    if not settings.mask and (mask := roles_of(files, settings).mask):
        inferred["mask"] = mask.name
    return inferred


def _artefacts(tray: Tray, classes: Classes, figures: Figures) -> dict[str, Callable[[], bytes]]:
    photo, stone_ids = tray.fused.upper, tray.stone_ids
    return {
        "photo.jpg": lambda: jpeg_of(photo),
        "overlay.jpg": lambda: jpeg_of(overlay(photo, stone_ids, classes, figures.stones)),
        "stones.png": lambda: map_png(stone_ids),
        "classes.png": lambda: map_png(classes),
        "stones.csv": lambda: stones_csv(figures.stones),
    }
