"""How long this machine has been able to hear devices. Only that time counts as their silence."""

from datetime import datetime, timedelta

from django.utils import timezone

# Half as long again as the time between sweeps: one was missed, as when the database was away or
# the computer slept.
LONGEST_GAP = timedelta(seconds=450)


class Listening:
    """A machine of workers alone never begins, since it cannot tell whether the site is up."""

    def __init__(self) -> None:
        self._since: datetime | None = None
        self._last_sweep = timezone.now()

    def begin(self) -> None:
        self._since = self._last_sweep = timezone.now()

    def note_sweep(self) -> timedelta:
        """Call once the database has answered. Gives how long there has been no break."""
        now = timezone.now()
        if self._since and now - self._last_sweep > LONGEST_GAP:
            self._since = now
        self._last_sweep = now
        return now - (self._since or now)


listening = Listening()
