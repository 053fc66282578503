"""The `roadqa` command. Each subcommand is imported only when it runs."""

import os
from pkgutil import resolve_name
from typing import Any

import click

COMMANDS = (
    *("serve", "web", "worker", "sample", "send", "analyse", "frame", "train", "station"),
    *("backup", "restore", "verify", "move"),
)
# Described here, because asking Django would load the settings and so make a data folder.
ADMINISTRATION = {
    "check": "With --deploy, check that the settings are safe to serve.",
    "migrate": "Upgrade the database without serving.",
    "reset_link": "Print a link that sets an account's password.",
    "reset_two_step": "Forget an account's authenticator app, for a lost phone.",
    "gis_login": "Add, list or remove read-only PostgreSQL logins for QGIS.",
    "handover": "Export or import a project's handover archive.",
    "accept_secret_key": "Make this machine's secret key the installation's.",
    "rebuild_rollup": "Work out the map's rollup anew from the measurements.",
}

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "roadqa.settings")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Administration"):
            formatter.write_dl(list(ADMINISTRATION.items()))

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
    """Road quality assurance. A command that is not listed here is passed to Django.

    Those, and the ones under Administration, take --data DIR too.
    """
