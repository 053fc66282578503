"""What the sample is made of. A new method adds a module under `methods`, and a line here."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from roadqa.workspace.samples import scene


@dataclass(frozen=True)
class SampleFile:
    name: str
    content: bytes
    # What a sender would add to the file: see `Details`.
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Part:
    """Its module has `files()` for the sample project, and `download()` for one small file.

    With an `add(project, user, made)` of its own, `files()` may give whatever that takes.
    """

    module: str
    label: str
    download_name: str
    queue: str = "quick"
    # Its files are photos, which are dropped together and sorted.
    is_photos: bool = False
    # A filter that the project must pass first, by the work of another part.
    needs: dict[str, Any] = field(default_factory=dict)

    def files(self) -> Iterable[SampleFile]:
        return self.load().files()

    def load(self) -> ModuleType:
        return import_module(f"roadqa.workspace.samples.methods.{self.module}")


ROAD = {"sites__name": scene.ROAD}
LAYERS = {"sites__layers__isnull": False}
SURVEYS = {"tests__name": "sample-robot-1", "submissions__tests__name": "sample-robot-2"}
LOT_TESTS = {"tests__submission__name": "sample-new-surface.csv"}
PARTS = {
    part.module: part
    for part in (
        Part("road", "Sample road", "road.xml"),
        Part("readings", "Sample field sheets", "readings.csv"),
        Part("profile", "Sample laser profiles", "profile.csv", queue="batch"),
        Part("survey", "Sample survey table", "survey.csv"),
        Part("scan", "Sample scans", "scan.xyz", queue="batch"),
        Part("photo", "Sample photos", "photo.jpg", queue="batch", is_photos=True),
        Part("coating", "Sample coating tests", "tray.jpg", queue="batch"),
        Part("consortium", "Sample consortium", "past-results.csv", queue="batch"),
        Part("drives", "Sample drives", "drive.wav", queue="batch", needs=ROAD),
        Part("paving", "Sample paving record", "paving.csv", queue="batch", needs=ROAD),
        Part("plan", "Sample plan", "plan.csv", queue="batch", needs=LAYERS),
        Part("robot", "Sample robot surveys", "robot-log.csv", queue="batch", needs=LAYERS),
        Part("robot_checks", "Sample confirmations", "", queue="batch", needs=SURVEYS),
        Part("lots", "Sample lots", "", queue="batch", needs=LAYERS),
        Part("nonconformance", "Sample non-conformance", "", queue="batch", needs=LOT_TESTS),
        Part("decisions", "Sample decisions", "", queue="batch", needs=LOT_TESTS),
    )
}
DOWNLOADS = {part.download_name: part for part in PARTS.values() if part.download_name}


@cache
def download(name: str) -> bytes:
    return DOWNLOADS[name].load().download()
