"""A folder's files, each once it has stopped changing."""

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from roadqa.cli.sending.parcels import files_at, is_photo_name

POLL_S = 0.5
# In settling times.
LONGEST_HOLD = 12
# As browsers, editors and copying tools name what they are still writing.
UNFINISHED_SUFFIXES = (".part", ".partial", ".tmp", ".crdownload", ".filepart")

Edition = tuple[int, int]


def memory_for(url: str, project: int, folders: Sequence[Path]) -> Path:
    key = json.dumps([url, project, [str(folder.absolute()) for folder in folders]])
    return user_state_path("roadqa") / "watches" / hashlib.sha256(key.encode()).hexdigest()


class Watch:
    """`memory` keeps what was sent. After a restart, files could otherwise be grouped anew."""

    def __init__(
        self, folders: Sequence[Path], settle_s: float, memory: Path, only_photos: bool = False
    ):
        # The memory must hold whatever folder the command is started from.
        self.folders = [folder.absolute() for folder in folders]
        self.settle_s, self.memory, self.only_photos = settle_s, memory, only_photos
        self.seen: dict[Path, tuple[Edition, float]] = {}
        self.born: dict[Path, float] = {}
        self.sent: dict[Path, Edition] = {}
        with suppress(OSError, ValueError):
            known = json.loads(memory.read_text())
            self.sent = {Path(name).absolute(): tuple(edition) for name, edition in known.items()}

    def batches(self) -> Iterator[list[Path]]:
        """Each is of one folder, and comes again unless `done` is called with it."""
        while True:
            by_folder = defaultdict(list)
            for path in self.ready(time.monotonic()):
                by_folder[path.parent].append(path)
            yield from by_folder.values()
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
        self._remember()

    def put_off(self, paths: Iterable[Path], now: float) -> None:
        """They come again once they have settled anew."""
        for path in self.seen.keys() & set(paths):
            self.sent.pop(path, None)
            self.seen[path] = (self.seen[path][0], now)
        self._remember()

    def _remember(self) -> None:
        """Without it, the server still knows a file that comes again as it came before."""
        with suppress(OSError):
            self.memory.parent.mkdir(parents=True, exist_ok=True)
            self.memory.write_text(json.dumps({str(path): it for path, it in self.sent.items()}))

    def _is_young(self, path: Path, now: float) -> bool:
        """A log that is written all day must not hold back its neighbours."""
        return now - self.born[path] < LONGEST_HOLD * self.settle_s

    def _is_wanted(self, path: Path) -> bool:
        if self.only_photos:
            return is_photo_name(path)
        return path.suffix.lower() not in UNFINISHED_SUFFIXES

    def _look(self, now: float) -> None:
        found = {}
        for path in (path for folder in self.folders for path in files_at(folder)):
            with suppress(OSError):
                facts = path.stat()
                if facts.st_size and self._is_wanted(path):
                    found[path] = (facts.st_size, facts.st_mtime_ns)
        self.born = {path: self.born.get(path, now) for path in found}
        self.seen = {
            path: known
            if (known := self.seen.get(path)) and known[0] == edition
            else (edition, now)
            for path, edition in found.items()
        }
