"""One file's resumable upload, by the tus protocol."""

import base64
import hashlib
import os
import sys
from contextlib import suppress
from io import BufferedReader
from pathlib import Path

import click
import httpx
from platformdirs import user_cache_path

from roadqa.cli.sending.connection import Answered, Connection
from roadqa.cli.summary import printable
from workers.refusals import CannotRead

CHUNK_BYTES = 8 * 1024**2


def check_size(path: Path, max_bytes: int) -> None:
    if (size := path.stat().st_size) > max_bytes:
        raise CannotRead(
            "file_too_large",
            f"{path.name} is {size / 1024**3:.2f} GB, and a file may be at most "
            f"{max_bytes / 1024**3:g} GB. Export it in shorter parts.",
        )


def plain_name(path: Path) -> str:
    """A name from an old disk may not be valid UTF-8."""
    return os.fsencode(path.name).decode(errors="replace")


class Transfer:
    """A large file's transfer is noted on disk, so that a later command can go on with it."""

    def __init__(self, connection: Connection, path: Path, file: BufferedReader):
        self.connection, self.path, self.file = connection, path, file
        self.size = os.fstat(file.fileno()).st_size
        self.uploads = f"{connection.project}uploads/"
        self.address = ""
        self.note: Path | None = None
        # None while only the server knows how much it has.
        self.standing: httpx.Headers | None = None

    def upload_id(self) -> int:
        if self.size > CHUNK_BYTES:
            sha256 = hashlib.file_digest(self.file, "sha256").hexdigest()
            found = self.connection.request("GET", self.uploads, params={"sha256": sha256})
            if known := found.json()["results"]:
                return known[0]["id"]
            self._read_note(sha256)
        while "RoadQA-Upload" not in (standing := self.connection.patiently(self._step)):
            self._show(f"{int(standing['Upload-Offset']) / self.size:.0%} of {self.path.name}")
        self._show("")
        if self.note:
            with suppress(OSError):
                self.note.unlink()
        return int(standing["RoadQA-Upload"])

    def _step(self) -> httpx.Headers:
        last, self.standing = self.standing, None
        self.standing = self._append(int(last["Upload-Offset"])) if last else self._find_place()
        return self.standing

    def _append(self, offset: int) -> httpx.Headers:
        self.file.seek(offset)
        if not (chunk := self.file.read(min(CHUNK_BYTES, self.size - offset))):
            raise CannotRead("file_changed", f"{self.path.name} shrank on the way. Send it again.")
        headers = {"Upload-Offset": str(offset), "Content-Type": "application/offset+octet-stream"}
        try:
            response = self.connection.once("PATCH", self.address, content=chunk, headers=headers)
        except Answered as refusal:
            if refusal.status != httpx.codes.CONFLICT:
                raise
            return self._find_place()
        return response.headers

    def _find_place(self) -> httpx.Headers:
        if self.address:
            try:
                return self.connection.once("HEAD", self.address).headers
            except Answered as refusal:
                if refusal.status != httpx.codes.NOT_FOUND:
                    raise
        return self._start()

    def _start(self) -> httpx.Headers:
        name = base64.b64encode(plain_name(self.path).encode()).decode()
        headers = {"Upload-Length": str(self.size), "Upload-Metadata": f"filename {name}"}
        started = self.connection.once("POST", f"{self.uploads}tus/", headers=headers).headers
        # Only its last part is taken, so that the token goes to no other host.
        self.address = f"{self.uploads}tus/{started['Location'].rpartition('/')[2]}"
        if self.note:
            # A home folder that cannot be written costs only the chance to resume.
            with suppress(OSError):
                self.note.parent.mkdir(parents=True, exist_ok=True)
                self.note.write_text(self.address)
        return started

    def _read_note(self, sha256: str) -> None:
        key = f"{self.connection.url} {self.connection.project} {sha256}"
        name = hashlib.sha256(key.encode()).hexdigest()
        self.note = user_cache_path("roadqa") / "transfers" / name
        with suppress(OSError):
            self.address = self.note.read_text()

    def _show(self, line: str) -> None:
        if sys.stderr.isatty():
            click.echo(f"\r\x1b[K{printable([line])}", nl=False, err=True)
