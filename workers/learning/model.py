"""A model is one zip: `card.json` and its weights. Nothing in it is ever unpickled."""

import hashlib
import io
import zipfile
import zlib
from dataclasses import dataclass

from pydantic import ValidationError

from workers.contract import InputFile
from workers.learning.card import Card
from workers.refusals import CannotRead

CARD_NAME = "card.json"
MODEL_SUFFIX = ".rqmodel"
# The paper's texture network, the largest here, is about a third of this.
MAX_MODEL_BYTES = 1_000_000_000
MAX_CARD_BYTES = 20_000_000


@dataclass(frozen=True, eq=False)
class Model:
    card: Card
    files: dict[str, bytes]
    sha256: str


def pack_model(card: Card, files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo(CARD_NAME), card.model_dump_json(), zipfile.ZIP_DEFLATED)
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return packed.getvalue()


def read_model(file: InputFile, method: str) -> Model:
    try:
        card, files = _unpack(file)
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, EOFError, OSError) as error:
        raise _no_model(file, "it is of another kind, or damaged") from error
    except ValidationError as error:
        raise _no_model(file, "its card is damaged or from a newer RoadQA") from error
    if card.method != method:
        raise _no_model(file, f"it is a model for {card.method}, not {method}")
    with file.path.open("rb") as stream:
        return Model(card, files, hashlib.file_digest(stream, "sha256").hexdigest())


def unfit_model() -> CannotRead:
    return CannotRead(
        "bad_model",
        "The model's weights are damaged, or are not those that its card describes. Use a file "
        "that RoadQA trained or exported.",
    )


def _unpack(file: InputFile) -> tuple[Card, dict[str, bytes]]:
    with zipfile.ZipFile(file.path) as archive:
        unpacked_bytes = sum(member.file_size for member in archive.infolist())
        if (
            unpacked_bytes > MAX_MODEL_BYTES
            or archive.getinfo(CARD_NAME).file_size > MAX_CARD_BYTES
        ):
            raise _no_model(file, f"it unpacks to more than {MAX_MODEL_BYTES // 10**9} GB")
        card = Card.model_validate_json(archive.read(CARD_NAME))
        return card, {name: archive.read(name) for name in archive.namelist() if name != CARD_NAME}


def _no_model(file: InputFile, cause: str) -> CannotRead:
    return CannotRead(
        "bad_model",
        f"{file.name} cannot be used: {cause}. Use a file that RoadQA trained or exported.",
    )
