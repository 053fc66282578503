"""`roadqa backup`: the whole installation in one file."""

from pathlib import Path

import click
from django.conf import settings

from roadqa.backup.left_behind import require_current
from roadqa.cli.installation import data_option
from roadqa.cli.safekeeping import failing_clearly, open_as_it_is, show_faults
from roadqa.wording import counted


@click.command()
@data_option
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The file to write, such as roadqa.zip. It replaces only an earlier backup.",
)
def backup(data: Path | None, out: Path) -> None:
    """Write the database, files and keys to one file. RoadQA may be running."""
    with failing_clearly("No backup was written."):
        open_as_it_is(data)
        require_current(settings.DATA_DIR)
        from roadqa.backup.destination import checked_destination
        from roadqa.backup.writing import write_backup
        from roadqa.operations.last_backup import note_backup
        from roadqa.storage.stores import the_store

        path = checked_destination(out)
        manifest = write_backup(path, the_store())
        if not manifest.faults:
            note_backup()
    click.echo(
        f"Wrote {path} ({path.stat().st_size / 1e6:,.1f} MB): the database and "
        f"{counted(len(manifest.files), 'file')}. It holds the secret key, so keep it private."
    )
    show_faults(manifest.faults)
    if manifest.faults:
        raise click.ClickException(
            f"The installation has {counted(len(manifest.faults), 'fault')}, listed above. The "
            "backup holds everything else. Keep your earlier backups until that is put right."
        )
