"""The refusals that readers of every format share."""

from workers.contract import InputFile
from workers.refusals import CannotRead


def damaged(file: InputFile, cause: str) -> CannotRead:
    return CannotRead(
        "damaged_file",
        f"{file.name} is damaged or cut short: {cause}. Export or copy it again.",
    )


def too_large(file: InputFile, limit: str) -> CannotRead:
    return CannotRead("table_too_large", f"{file.name} has over {limit}. Split it into parts.")
