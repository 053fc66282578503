"""A data set is a folder with a `manifest.json`. The app trains from what it would export."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from workers.contract import InputFile
from workers.refusals import CannotRead

MANIFEST_NAME = "manifest.json"
MAX_EXAMPLES = 100_000


class Example(BaseModel):
    name: str
    # The specimen, tray, drive or run. A split never parts a group.
    group: str
    # Role, such as "photo", to a path within the folder.
    files: dict[str, str]
    # Hashes of the originals, by which a model knows its own training data anywhere.
    sources: list[str] = []
    # Hashes of other originals of this specimen that some model has learnt from. They may be in no
    # example: a test that was retracted, or not chosen this time.
    related_sources: list[str] = []
    # What errors are broken down by, such as {"mix type": "sma"}.
    tags: dict[str, str] = {}
    # Known values and whatever else the method needs to use the files.
    facts: dict[str, float | str] = {}

    def is_among(self, learnt: Iterable[str]) -> bool:
        """Whether any of these hashes is of its specimen."""
        return not {*self.sources, *self.related_sources}.isdisjoint(learnt)


class Manifest(BaseModel):
    format: Literal[1] = 1
    method: str
    name: str
    simulated: bool = False
    credit: str = ""
    examples: list[Example] = Field(max_length=MAX_EXAMPLES)


@dataclass(frozen=True)
class Dataset:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> "Dataset":
        try:
            return cls(folder, Manifest.model_validate_json((folder / MANIFEST_NAME).read_bytes()))
        except OSError as error:
            cause = f"{MANIFEST_NAME} cannot be opened: {error.strerror}"
        except ValidationError as error:
            fault = error.errors()[0]
            cause = f"{MANIFEST_NAME} has a fault at {fault['loc']}: {fault['msg']}"
        raise CannotRead(
            "bad_dataset", f"{folder.name} is no data set. {cause}. Export it again and unzip it."
        )

    def save_manifest(self) -> None:
        (self.folder / MANIFEST_NAME).write_text(self.manifest.model_dump_json(indent=1), "utf-8")

    def file(self, example: Example, role: str) -> InputFile:
        relative = Path(example.files.get(role, ""))
        is_inside = not relative.is_absolute() and ".." not in relative.parts
        if not (is_inside and (self.folder / relative).is_file()):
            raise CannotRead(
                "bad_dataset",
                f"The data set has no {role} file for {example.name}. Export it again.",
            )
        return InputFile.at(self.folder / relative)
