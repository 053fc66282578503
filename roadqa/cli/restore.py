"""`roadqa restore`: a backup into an empty installation, on either database and either storage."""

import os
import shlex
from pathlib import Path

import click
from django.conf import settings
from django.db import connection

from roadqa.backup.running import name_own_sessions, require_no_other_machine, stopped
from roadqa.cli.installation import connect, data_option, prepare_broker
from roadqa.cli.safekeeping import failing_clearly, show_faults
from roadqa.environment import SECRET_KEY_FILE
from roadqa.wording import counted


@click.command()
@data_option
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Set aside what the installation holds, and go on.")
def restore(data: Path | None, file: Path, replace: bool) -> None:
    """Restore a backup into an empty installation, which must be stopped."""
    connect(data)
    name_own_sessions()
    from roadqa.backup.replacing import is_database_copy

    outcome = "The restore did not finish. To finish it, run the same command again."
    with failing_clearly(outcome), stopped(settings.DATA_DIR):
        require_no_other_machine()
        (_undo_upgrade if is_database_copy(file) else _restore)(file, replace)


def _restore(file: Path, replace: bool) -> None:
    from roadqa.backup.archive import open_backup
    from roadqa.backup.replacing import holds_data, set_aside
    from roadqa.backup.restoring import require_room, restore_backup
    from roadqa.backup.sources import stored_files
    from roadqa.storage.stores import the_store

    store = the_store()
    with open_backup(file) as archive:
        store.prepare(create=True)
        if (is_held := holds_data(store, archive.file_sizes())) and not replace:
            raise _needs_replace()
        require_room(archive, store, 0 if is_held else sum(it.size for it in stored_files(store)))
        archive.check()
        prepare_broker()
        require_no_other_machine()
        if is_held:
            click.echo(f"What was here is kept in {set_aside(store)}")
        restore_backup(archive, store)
    manifest = archive.manifest
    click.echo(
        f"Restored the database and {counted(len(manifest.files), 'file')}, as of "
        f"{manifest.made_at:%Y-%m-%d %H:%M} UTC. "
        f"Start RoadQA with `roadqa serve --data {shlex.quote(str(settings.DATA_DIR))}`."
    )
    _mind_the_key()
    if manifest.faults:
        click.echo("These faults were there before the backup was taken:")
        show_faults(manifest.faults)


def _undo_upgrade(file: Path, replace: bool) -> None:
    from roadqa.backup.replacing import put_back_database
    from roadqa.backup.upgrading import COPIES_FOLDER

    if connection.vendor != "sqlite" or file.resolve().parent != settings.DATA_DIR / COPIES_FOLDER:
        raise click.ClickException(
            f"{file} is a database without its files. It can only be restored from the "
            f"{COPIES_FOLDER}/ of its own embedded installation. Check --data."
        )
    if not replace:
        raise _needs_replace()
    click.echo(f"The database that was here is kept in {put_back_database(file)}")
    click.echo(f"Put back {file}. Check the files against it with `roadqa verify`.")


def _needs_replace() -> click.ClickException:
    return click.ClickException(
        f"The installation in {settings.DATA_DIR} already holds data. Nothing was changed. "
        "Restore into an empty one, or add --replace to set aside what is there."
    )


def _mind_the_key() -> None:
    path = settings.DATA_DIR / SECRET_KEY_FILE
    if os.environ.get("ROADQA_SECRET_KEY", "") not in ("", path.read_text().strip()):
        click.echo(
            f"ROADQA_SECRET_KEY differs from the backup's key, which is now in {path}. Set it to "
            "that, or people will be signed out and links that were sent will stop working."
        )
