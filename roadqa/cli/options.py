"""Options that several commands share."""

from pathlib import Path

import click

from workers.contract import InputFile
from workers.refusals import CannotRead


def _by_name(context: click.Context, option: click.Parameter, pairs: list[str]) -> dict[str, str]:
    settings = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not (name.strip() and equals):
            raise click.BadParameter(f"write NAME=VALUE, such as spike_factor=6, not {pair!r}.")
        settings[name.strip()] = value.strip()
    return settings


# Hands the command `settings`, a dict of text. The method's own spec converts and checks it.
set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_by_name,
    help="A setting of the method. Repeat it for each one.",
)


def readable(path: str) -> InputFile:
    try:
        Path(path).open("rb").close()
    except OSError as error:
        raise CannotRead(
            "missing_file", f"{path} cannot be opened: {error.strerror}. Check its name and folder."
        ) from error
    return InputFile.at(path)
