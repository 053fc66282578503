"""A folder's files, each once it has stopped changing."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from roadqa.cli.sending.parcels import files_at

POLL_S = 0.5
# In settling times.
LONGEST_HOLD = 12
# As browsers, editors and copying tools name what they are still writing.
UNFINISHED_SUFFIXES = (".part", ".partial", ".tmp", ".crdownload", ".filepart")

Edition = tuple[int, int]


class Watch:
    """The server knows a file that it has had before, so nothing is remembered between runs."""

    def __init__(self, folders: Sequence[Path], settle_s: float):
        self.folders, self.settle_s = folders, settle_s
        self.seen: dict[Path, tuple[Edition, float]] = {}
        self.born: dict[Path, float] = {}
        self.sent: dict[Path, Edition] = {}

    def batches(self) -> Iterator[list[Path]]:
        """A batch comes again unless `done` is called with it."""
        while True:
            if batch := self.ready(time.monotonic()):
                yield batch
            time.sleep(POLL_S)

    def ready(self, now: float) -> list[Path]:
        """Files that came together wait for each other: a set of photos, or a log and its track."""
        self._look(now)
        new = [path for path, (edition, _) in self.seen.items() if self.sent.get(path) != edition]
        is_settled = {path: now - self.seen[path][1] >= self.settle_s for path in new}
        busy = {path.parent for path in new if not is_settled[path] and self._is_young(path, now)}
        return [path for path in new if is_settled[path] and path.parent not in busy]

    def done(self, batch: Sequence[Path]) -> None:
        self.sent |= {path: self.seen[path][0] for path in batch}

    def put_off(self, paths: Iterable[Path], now: float) -> None:
        """They come again once they have settled anew."""
        for path in self.seen.keys() & set(paths):
            self.sent.pop(path, None)
            self.seen[path] = (self.seen[path][0], now)

    def _is_young(self, path: Path, now: float) -> bool:
        """A log that is written all day must not hold back its neighbours."""
        return now - self.born[path] < LONGEST_HOLD * self.settle_s

    def _look(self, now: float) -> None:
        found = {}
        for path in (path for folder in self.folders for path in files_at(folder)):
            with suppress(OSError):
                facts = path.stat()
                if facts.st_size and path.suffix.lower() not in UNFINISHED_SUFFIXES:
                    found[path] = (facts.st_size, facts.st_mtime_ns)
        self.born = {path: self.born.get(path, now) for path in found}
        self.seen = {
            path: known
            if (known := self.seen.get(path)) and known[0] == edition
            else (edition, now)
            for path, edition in found.items()
        }
