"""Django's own commands, behind the same guards as RoadQA's."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import django
from django.conf import settings
from django.core.management import execute_from_command_line, get_commands
from django.db import connection

from roadqa import environment
from roadqa.backup.running import mark_in_use
from roadqa.cli import COMMANDS
from roadqa.cli.installation import connect, data_option, explained, load_settings, no_installation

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
        is_asking = name in UNGUARDED or bool(ONLY_ASKING.intersection(arguments))
        if _has_content(data or environment.data_dir()) or (name == "migrate" and not is_asking):
            _run(name, arguments, data, is_asking)
            return
        # Loading the settings makes the data folder, and only they tell which commands there are.
        missing = None if is_asking else no_installation(data)
        with TemporaryDirectory() as scratch:
            _run(name, arguments, Path(scratch), is_asking, missing)

    return passed_through


def _has_content(folder: Path) -> bool:
    return bool(next(folder.glob("*"), None))


def _run(
    name: str,
    arguments: Sequence[str],
    data: Path | None,
    is_asking: bool,
    missing: click.ClickException | None = None,
) -> None:
    load_settings(data)
    django.setup()
    _require_known(name)
    if missing:
        raise missing
    if not is_asking:
        connect(data)
    with nullcontext() if is_asking else _guarded(name, arguments):
        execute_from_command_line(["roadqa", name, *arguments])


def _require_known(name: str) -> None:
    known = [*COMMANDS, "help", "version", *get_commands()]
    if name not in known:
        hint = "".join(f" Did you mean {it}?" for it in get_close_matches(name, known, n=1))
        raise click.UsageError(f"Unknown command: {name!r}.{hint} `roadqa --help` lists them.")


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
        require_usable(applied_steps(connection))
    yield
