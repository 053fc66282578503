"""Options that several commands share."""

import click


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
