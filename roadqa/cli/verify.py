"""`roadqa verify`: is everything that was stored still there, and unchanged?"""

from pathlib import Path

import click

from roadqa.cli.installation import data_option
from roadqa.cli.safekeeping import failing_clearly, open_as_it_is, show_faults
from roadqa.wording import counted


@click.command()
@data_option
@click.option(
    "--repair-from",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="BACKUP",
    help="Put back missing and altered files from this backup.",
)
def verify(data: Path | None, repair_from: Path | None) -> None:
    """Check every stored file against its hash, the database and the histories."""
    with failing_clearly(
        "The check did not finish. If the database is damaged, restore the latest backup with "
        "`roadqa restore FILE --replace`."
    ):
        open_as_it_is(data)
        from roadqa.backup.verifying import verify_installation
        from roadqa.storage.stores import the_store

        findings = verify_installation(the_store())
        if repair_from and findings.bad_files and _repair(repair_from, findings.bad_files):
            findings = verify_installation(the_store())
    show_faults(findings.faults)
    click.echo(
        f"Checked the database, the history of {counted(findings.history_count, 'project')} and "
        f"{counted(findings.hashed_count, 'file')} against their hashes. "
        f"Files that have no hash: {findings.unhashed_count:,}."
    )
    if findings.faults:
        raise click.ClickException(f"Found {counted(len(findings.faults), 'fault')}, listed above.")
    click.echo("No faults.")


def _repair(backup: Path, names: set[str]) -> list[str]:
    from roadqa.backup.archive import open_backup
    from roadqa.backup.restoring import repair_files
    from roadqa.storage.stores import the_store

    with open_backup(backup) as archive:
        repaired = repair_files(archive, the_store(), names)
    click.echo(f"Put back {counted(len(repaired), 'file')} from {backup}.")
    return repaired
