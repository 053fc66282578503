"""Files named on the command line, for the commands that read them here."""

from pathlib import Path

from workers.contract import InputFile
from workers.refusals import CannotRead


def readable(path: str) -> InputFile:
    try:
        Path(path).open("rb").close()
    except OSError as error:
        raise CannotRead(
            "missing_file", f"{path} cannot be opened: {error.strerror}. Check its name and folder."
        ) from error
    return InputFile.at(path)
