"""A folder that was moved to the servers still holds a whole installation, which grows stale."""

import os
from pathlib import Path

from workers.refusals import Refusal

NOTE_FILE = "moved-to.txt"
DESTINATIONS = ("DATABASE_URL", "STORAGE_URL")


def note_move(folder: Path) -> None:
    """Keeps the variables' names only, since their values hold passwords."""
    (folder / NOTE_FILE).write_text("\n".join(filter(os.environ.get, DESTINATIONS)))


def require_current(folder: Path) -> None:
    """A nightly backup that lacked the new variables would succeed for ever, on the old copy."""
    if unset := _unset_destinations(folder):
        raise Refusal(
            "left_behind",
            f"{folder} was moved to the servers, so this would back up only the old copy. Set "
            f"{' and '.join(unset)} as for the site. If you do want the old copy, delete "
            f"{folder / NOTE_FILE}.",
        )


def note_any_return(folder: Path) -> None:
    """Starting on the folder without the servers makes it the installation again."""
    if _unset_destinations(folder):
        (folder / NOTE_FILE).unlink(missing_ok=True)


def _unset_destinations(folder: Path) -> list[str]:
    note = folder / NOTE_FILE
    names = note.read_text().split() if note.exists() else []
    return [name for name in names if not os.environ.get(name)]
