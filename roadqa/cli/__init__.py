"""The `roadqa` command. Each subcommand is imported only when it runs."""

import os
from pkgutil import resolve_name
from typing import Any

import click

COMMANDS = (
    *("serve", "web", "worker", "sample", "send", "analyse", "frame", "train", "station"),
    *("backup", "restore", "verify", "move"),
)

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "roadqa.settings")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            from roadqa.cli.outages import explain_outage

            explain_outage(error)
            raise

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name in COMMANDS:
            return resolve_name(f"roadqa.cli.{cmd_name}:{cmd_name}")
        return resolve_name("roadqa.cli.passing:django_command")(cmd_name)


@click.group(cls=Commands)
def main() -> None:
    """Road quality assurance. Any other command, such as `migrate`, is passed to Django.

    Those take --data DIR too.
    """
