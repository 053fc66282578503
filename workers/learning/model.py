"""A model is one zip: `card.json` and its weights. Nothing in it is ever unpickled."""

import io
import zipfile
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from workers.contract import InputFile
from workers.formats.zips import ZipLimits, open_zip
from workers.learning.card import Card
from workers.refusals import CannotRead

CARD_NAME = "card.json"
MODEL_SUFFIX = ".rqmodel"
# The paper's texture network, the largest here, is about a third of this.
ZIP_LIMITS = ZipLimits(100, 1000, "Use a file that RoadQA trained or exported.", harmless_mb=20)
MAX_CARD_BYTES = 20_000_000

Parsed = TypeVar("Parsed", bound=BaseModel)


@dataclass(frozen=True, eq=False)
class Model:
    card: Card
    files: dict[str, bytes]
    sha256: str

    def parsed(self, name: str, form: type[Parsed]) -> Parsed:
        """One of its JSON files."""
        try:
            return form.model_validate_json(self.files[name])
        except (KeyError, ValidationError) as error:
            raise unfit_model() from error


def pack_model(card: Card, files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo(CARD_NAME), card.model_dump_json(), zipfile.ZIP_DEFLATED)
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return packed.getvalue()


def read_model(file: InputFile, method: str) -> Model:
    with open_zip(file, ZIP_LIMITS, _no_model(file, "it is of another kind, or damaged")) as opened:
        card = _card(file, opened.read(CARD_NAME, MAX_CARD_BYTES), method)
        names = {member.filename for member in opened.members} - {CARD_NAME}
        files = {name: opened.read(name) for name in sorted(names)}
    return Model(card, files, file.sha256())


def unfit_model() -> CannotRead:
    return CannotRead(
        "bad_model",
        "The model's weights are damaged, or are not those that its card describes. Use a file "
        "that RoadQA trained or exported.",
    )


def _card(file: InputFile, content: bytes, method: str) -> Card:
    try:
        card = Card.model_validate_json(content)
    except ValidationError as error:
        raise _no_model(file, "its card is damaged or from a newer RoadQA") from error
    if card.method != method:
        raise _no_model(file, f"it is a model for {card.method}, not {method}")
    return card


def _no_model(file: InputFile, cause: str) -> CannotRead:
    return CannotRead(
        "bad_model",
        f"{file.name} cannot be used: {cause}. Use a file that RoadQA trained or exported.",
    )
