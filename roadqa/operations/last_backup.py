"""When `roadqa backup` last succeeded. It is in the database, since any machine may have run it."""

from contextlib import suppress
from datetime import datetime

from django.db import Error as DatabaseError
from django.utils import timezone

from roadqa.jobs.models import Agreement

LAST_BACKUP = "last backup"


def note_backup() -> None:
    """A backup is good even if its database is too old, or too full, to take this note."""
    with suppress(DatabaseError):
        Agreement.objects.update_or_create({"value": timezone.now().isoformat()}, name=LAST_BACKUP)


def last_backup_at() -> datetime | None:
    noted = Agreement.objects.filter(name=LAST_BACKUP).first()
    return datetime.fromisoformat(noted.value) if noted else None
