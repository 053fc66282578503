"""A full disk or a dead bucket ends any command with a sentence, not a traceback."""

import click

from roadqa.web.outages import DISK, STORAGE, service_away


def explain_outage(error: Exception) -> None:
    """Raises in its place, if that is what lies behind the error."""
    if isinstance(error, click.ClickException | click.exceptions.Exit | click.Abort):
        return
    if (service := service_away(error)) == DISK:
        raise click.ClickException(
            f"The disk is full ({error}). What was saved before is safe. Free some space, then "
            "run the command again."
        ) from error
    if service == STORAGE:
        raise click.ClickException(
            f"{error}\nCheck STORAGE_URL, and that its server runs."
        ) from error
