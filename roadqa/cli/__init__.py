"""The `roadqa` command. Each subcommand is imported only when it runs."""

import os
from pathlib import Path
from pkgutil import resolve_name

import click

COMMANDS = ("serve", "worker", "sample", "send", "analyse", "frame", "train", "station")

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "roadqa.settings")


def _django_command(name: str) -> click.Command:
    from django.core.management import execute_from_command_line

    from roadqa.cli.installation import data_option, load_settings

    @click.command(name, context_settings={"ignore_unknown_options": True}, add_help_option=False)
    @data_option
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def passed_through(data: Path | None, arguments: tuple[str, ...]) -> None:
        if data is not None:
            load_settings(data)
        execute_from_command_line(["roadqa", name, *arguments])

    return passed_through


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name in COMMANDS:
            return resolve_name(f"roadqa.cli.{cmd_name}:{cmd_name}")
        return _django_command(cmd_name)


@click.group(cls=Commands)
def main() -> None:
    """Road quality assurance. Any other command, such as `migrate`, is passed to Django.

    Those take --data DIR too.
    """
