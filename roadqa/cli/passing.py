"""Django's own commands, behind the same guards as RoadQA's."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from django.conf import settings
from django.core.management import execute_from_command_line, get_commands
from django.db import connection

from roadqa.backup.running import mark_in_use
from roadqa.cli.installation import connect, data_option, explained, load_settings

# They change no data, and some are what one needs to look into a database that is refused.
UNGUARDED = {
    *("help", "version", "check", "diffsettings", "spectacular", "findstatic", "collectstatic"),
    *("showmigrations", "sqlmigrate", "makemigrations", "inspectdb", "dbshell"),
}
ONLY_ASKING = {"--help", "-h", "--version", "--plan", "--check"}


def django_command(name: str) -> click.Command:
    @click.command(name, context_settings={"ignore_unknown_options": True}, add_help_option=False)
    @data_option
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def passed_through(data: Path | None, arguments: tuple[str, ...]) -> None:
        if name in UNGUARDED or ONLY_ASKING.intersection(arguments):
            if data is not None:
                load_settings(data)
            execute_from_command_line(["roadqa", name, *arguments])
            return
        connect(data)
        with _guarded(name, arguments):
            execute_from_command_line(["roadqa", name, *arguments])

    return passed_through


@contextmanager
def _guarded(name: str, arguments: Sequence[str]) -> Iterator[None]:
    from roadqa.backup.upgrading import upgrading
    from roadqa.backup.versions import applied_steps, known_steps, require_usable

    with explained():
        mark_in_use(settings.DATA_DIR)
        if name == "migrate":
            names_an_app = any(app in arguments for app, _ in known_steps())
            with upgrading(backwards=names_an_app):
                yield
            return
        if name in get_commands():
            require_usable(applied_steps(connection))
    yield
