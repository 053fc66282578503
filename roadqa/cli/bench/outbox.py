"""Tests wait on the station's disk until the server has them."""

import json
import logging
import re
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from roadqa.cli.sending.connection import Connection, Unusable
from roadqa.cli.sending.sender import Sender
from roadqa.storage.whole_files import sync
from workers.refusals import Refusal

RETRY_S = 5.0
SAID_NAME = "test.json"
NOT_ROADQA = "The answer was not RoadQA's. Check --url, and whether the network wants a sign-in."

logger = logging.getLogger(__name__)


class Outbox:
    """Sending one twice does no harm, since the server knows the same files again."""

    def __init__(self, folder: Path, connect: Callable[[], Connection]):
        self.folder, self.connect = folder, connect
        self.problem = ""
        self._wake = threading.Event()
        (folder / "waiting").mkdir(parents=True, exist_ok=True)

    @property
    def waiting(self) -> list[Path]:
        return sorted((self.folder / "waiting").iterdir())

    @property
    def is_blind(self) -> bool:
        """As the project was when the server last answered."""
        return (self.folder / "blind").exists()

    def add(self, photos: Sequence[Path], said: dict[str, str]) -> None:
        """The test appears whole or not at all, whenever the power fails."""
        name = f"{time.time_ns():020d}"
        part = self.folder / "parts" / name
        part.mkdir(parents=True)
        for photo in photos:
            shutil.copy(photo, part)
        (part / SAID_NAME).write_text(json.dumps(said), "utf-8")
        for path in (*part.iterdir(), part):
            sync(path)
        sync(part.rename(self.folder / "waiting" / name).parent)
        self._wake.set()

    def keep_sending(self) -> None:
        while True:
            self._wake.clear()
            self.send_waiting()
            self._wake.wait(RETRY_S)

    def send_waiting(self) -> None:
        try:
            connection = self.connect()
            with connection.client:
                self._note_blind_entry(connection)
                faults = [fault for test in self.waiting if (fault := _send(connection, test))]
            self.problem = faults[0] if faults else ""
        except Refusal as refusal:
            is_away = refusal.code == "unreachable"
            self.problem = "The server cannot be reached." if is_away else refusal.message
        except OSError as error:
            self.problem = f"The waiting tests cannot be read: {error}."
        except Exception:
            # A network's sign-in page answers 200 too. Nothing may end the thread that sends.
            if self.problem != NOT_ROADQA:
                logger.exception("The waiting tests were not sent")
            self.problem = NOT_ROADQA

    def _note_blind_entry(self, connection: Connection) -> None:
        settings = connection.request("GET", f"{connection.project}coating/settings/").json()
        if settings["blind_operators"]:
            (self.folder / "blind").touch()
        else:
            (self.folder / "blind").unlink(missing_ok=True)


def _send(connection: Connection, test: Path) -> str:
    """Gives the reason if the server did not take it. It then stays, and holds up no other."""
    try:
        said = json.loads((test / SAID_NAME).read_text("utf-8"))
    except (OSError, ValueError) as error:
        return f"{test / SAID_NAME} cannot be read: {error}."
    try:
        sent = Sender(connection, "coating", said).send(sorted(test.glob("*.jpg")))
    except Unusable as refusal:
        if refusal.code != "bad_setting":
            raise
        return f"Correct {test / SAID_NAME}: {refusal.message}"
    if not sent.submission:
        return sent.refusal.message if sent.refusal else ""
    shutil.rmtree(test.rename(test.parents[1] / "parts" / test.name))
    return ""


def file_stem(name: str) -> str:
    """The server names the test after its photos."""
    return re.sub(r'[\\/:*?"<>|\x00-\x1f]', " ", name).strip(". ")[:50] or "Tray"
