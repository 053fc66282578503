"""Options that several commands share."""

from collections.abc import Callable
from functools import partial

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


def server_options(command: Callable[..., None]) -> Callable[..., None]:
    """Hands the command `url`, `token` and `project`."""
    needed = partial(click.option, required=True, show_envvar=True)
    url = needed("--url", envvar="ROADQA_URL", help="The server.")
    token = needed("--token", envvar="ROADQA_TOKEN", help="API token.")
    project = needed("--project", type=click.IntRange(min=1), metavar="ID", help="Its id.")
    return url(token(project(command)))
