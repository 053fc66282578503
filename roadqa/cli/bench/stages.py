"""One test after another, through the coating paper's stages."""

import datetime
import logging
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pydantic import BaseModel, Field

from roadqa.cli.bench.cabinet import Cabinet, Shoot
from roadqa.cli.bench.outbox import Outbox, file_stem
from roadqa.cli.sending.sender import unknown_name
from roadqa.results.details import Details
from workers.coating.spec import COVERAGE, GRADE, SCORE, SPEC, STONE_COUNT
from workers.coating.surface.choice import design_of
from workers.contract import InputFile, Outcome, parse_settings
from workers.formats.photos import jpeg_of
from workers.learning.model import Model
from workers.refusals import Refusal

Stage = Literal["ready", "checking", "capturing", "processing", "results", "off"]
JPEG_QUALITY = 95
SEGMENTERS = {"auto": "Default", "thresholds": "Thresholds", "unet": "U-Net", "xgboost": "XGBoost"}
HELD = "The project uses blind entry, so the figures wait for the operators' own estimates."

logger = logging.getLogger(__name__)


class Order(BaseModel):
    """What the operator says before a test."""

    name: str = Field(default="", max_length=100)
    operator: str = Field(default="", max_length=100)
    segmenter: Literal["auto", "thresholds", "unet", "xgboost"] = "auto"


@dataclass
class Screen:
    stage: Stage = "ready"
    note: str = ""
    light: int = 0
    error: str = ""
    figures: list[dict[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Station:
    def __init__(self, cabinet: Cabinet, outbox: Outbox, model: Model, given: Mapping[str, str]):
        self.cabinet, self.outbox, self.model, self.given = cabinet, outbox, model, given
        self.screen, self.overlay = Screen(), b""
        self.is_off = threading.Event()
        self._turn = threading.Lock()

    def state(self) -> dict[str, Any]:
        # Nothing can stand in for a laboratory's own trees.
        has_trees = design_of(self.model).segmenter == "xgboost"
        return vars(self.screen) | {
            "lights": self.cabinet.lights.count,
            "segmenters": {
                key: it for key, it in SEGMENTERS.items() if has_trees or key != "xgboost"
            },
            "has_overlay": bool(self.overlay),
            "waiting": len(self.outbox.waiting),
            "server_problem": self.outbox.problem,
        }

    def start(self, order: Order) -> None:
        if self._move("ready", to="checking"):
            threading.Thread(target=self._test, args=[order], daemon=True).start()

    def new_test(self) -> None:
        self._move("results", to="ready")

    def shut_down(self) -> None:
        """Never in the middle of a test, whose photos would be lost."""
        if self._move("ready", "results", to="off"):
            self.is_off.set()

    def _move(self, *allowed: Stage, to: Stage) -> bool:
        with self._turn:
            if may := self.screen.stage in allowed:
                self.screen, self.overlay = Screen(to), b""
        return may

    def _test(self, order: Order) -> None:
        try:
            self.cabinet.check(lambda note: setattr(self, "screen", Screen("checking", note)))
            shoot = self.cabinet.shoot(
                lambda n: setattr(self, "screen", Screen("capturing", light=n))
            )
            self.screen = Screen("processing")
            self.screen = self._processed(order, shoot)
        except Refusal as refusal:
            self.screen = Screen("results", error=refusal.message)
        except Exception as error:
            logger.exception("The test failed")
            self.screen = Screen("results", error=f"The test failed, and was not saved: {error}")

    def _processed(self, order: Order, shoot: Shoot) -> Screen:
        """Only a tray that can be judged is sent."""
        now = datetime.datetime.now()
        stem = file_stem(order.name or f"Tray {now:%Y-%m-%d %H.%M.%S}")
        said = {**self.given, "date": f"{now:%Y-%m-%d}", "segmenter": order.segmenter}
        said |= {"operator": order.operator} if order.operator else {}
        settings = {name: it for name, it in said.items() if name in SPEC.settings.model_fields}
        with TemporaryDirectory() as folder:
            photos = _saved(shoot, Path(folder), stem)
            outcome = SPEC.run(list(map(InputFile.at, photos)), settings, model=self.model)
            self.outbox.add(photos, said)
        if self.outbox.is_blind:
            return Screen("results", HELD, warnings=shoot.warnings)
        self.overlay = outcome.artefacts["overlay.jpg"]()
        warnings = [*shoot.warnings, *(warning.message for warning in outcome.warnings)]
        return Screen("results", figures=_figures(outcome), warnings=warnings)


def checked(given: Mapping[str, str]) -> dict[str, str]:
    """At the start, since the server may not see a test until the day's work is done."""
    said = {name: it for name, it in given.items() if it}
    settings, details = SPEC.settings.model_fields, Details.model_fields
    if unknown := given.keys() - {*settings, *details}:
        raise unknown_name(min(unknown), details, settings)
    SPEC.parse_settings({name: it for name, it in said.items() if name in settings})
    parse_settings(
        Details, {name: it for name, it in said.items() if name not in settings}, "A test"
    )
    return said


def _saved(shoot: Shoot, folder: Path, stem: str) -> list[Path]:
    ends = (
        [f" light {n:02d}" for n in range(1, len(shoot.frames) + 1)] if shoot.frames[1:] else [""]
    )
    paths = [folder / f"{stem}{end}.jpg" for end in ends]
    for path, frame in zip(paths, shoot.frames, strict=True):
        path.write_bytes(jpeg_of(frame, JPEG_QUALITY))
    return paths


def _figures(outcome: Outcome) -> list[dict[str, str]]:
    return [
        {
            "label": each.short_label,
            "text": f"{outcome.values[each.key]:.{each.decimals}f} {each.unit}".strip(),
            "basis": outcome.basis_of(each.key),
        }
        for each in (COVERAGE, SCORE, GRADE, STONE_COUNT)
        if each.key in outcome.values
    ]
