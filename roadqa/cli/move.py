"""`roadqa move`: an embedded installation onto PostgreSQL, a bucket and Redis."""

import os
from pathlib import Path

import click
from django.conf import settings

from roadqa import environment
from roadqa.backup.left_behind import DESTINATIONS, note_move
from roadqa.backup.running import name_own_sessions, stopped
from roadqa.cli.installation import connect, data_option, prepare_broker
from roadqa.cli.safekeeping import failing_clearly, show_faults
from roadqa.wording import counted

SERVERS = (*DESTINATIONS, "REDIS_URL")


@click.command()
@data_option
def move(data: Path | None) -> None:
    """Copy a stopped, embedded installation to DATABASE_URL and STORAGE_URL, and check it."""
    folder = _embedded_folder(data)
    connect(folder)
    name_own_sessions()
    from roadqa.backup.moving import move_installation
    from roadqa.storage.stores import the_store

    outcome = f"The move did not finish, and {folder} is as it was. Run the same command again."
    with failing_clearly(outcome), stopped(folder):
        the_store().prepare(create=True)
        prepare_broker()
        findings = move_installation(the_store())
        note_move(folder)
    show_faults(findings.faults)
    click.echo(
        f"Moved. Checked the database, the history of {counted(findings.history_count, 'project')} "
        f"and {counted(findings.hashed_count, 'file')}. The old copy stays in {folder}.\n"
    )
    click.echo("\n".join(_next_steps(folder)))
    if findings.faults:
        raise click.ClickException(
            f"The copy has {counted(len(findings.faults), 'fault')}, listed above. Run `roadqa "
            "verify` without the servers' variables to see whether the source has them too."
        )


def _embedded_folder(data: Path | None) -> Path:
    if not any(map(os.environ.get, DESTINATIONS)):
        raise click.UsageError("Say where to: set DATABASE_URL, STORAGE_URL or both.")
    folder = (data or environment.data_dir()).resolve()
    if not (folder / environment.DATABASE_FILE).is_file():
        raise click.ClickException(
            f"There is no embedded installation in {folder}. Give its folder with --data."
        )
    return folder


def _next_steps(folder: Path) -> list[str]:
    """Names the variables without their values, which hold passwords."""
    is_given = os.environ.get("ROADQA_SECRET_KEY")
    key = "as it is now" if is_given else f"the one line of {folder / 'secret.key'}"
    steps = [
        "From now on, start every process of RoadQA, and the nightly backup, with:",
        *(f"  {name:<18} as it is now" for name in SERVERS if os.environ.get(name)),
        f"  ROADQA_SECRET_KEY  {key}",
        "  ROADQA_URL         the address that people type",
    ]
    if not all(map(os.environ.get, SERVERS)):
        unset = " and ".join(name for name in SERVERS if not os.environ.get(name))
        steps.append(f"  ROADQA_DATA        {folder}, which is still needed without {unset}")
    if (settings.DATA_DIR / "https").exists():
        steps.append(f"For `serve --https` on another machine, copy {folder / 'https'} there.")
    return [*steps, "Started without them, RoadQA would use the old copy in that folder."]
