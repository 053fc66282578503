"""Reading from a bucket as from a file."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from boto3.exceptions import Boto3Error
from botocore.exceptions import BotoCoreError, ClientError
from urllib3.exceptions import HTTPError

from roadqa.storage.faults import StorageUnavailable

MISSING = ("404", "NoSuchKey")


@contextmanager
def speaking_to(place: object) -> Iterator[None]:
    """Only "no such key" means that a file is missing. Any other failure may pass."""
    try:
        yield
    except (ClientError, BotoCoreError, Boto3Error, HTTPError) as error:
        if code_of(error) in MISSING:
            raise FileNotFoundError(f"No such file in {place}") from None
        raise StorageUnavailable(f"The bucket at {place} does not work: {error}") from error


def code_of(error: BaseException | None) -> str:
    return error.response.get("Error", {}).get("Code", "") if isinstance(error, ClientError) else ""


class ObjectReader(io.RawIOBase):
    """One request serves a reading from start to end. A jump costs another."""

    _body: Any = None

    def __init__(self, get: Callable[..., dict[str, Any]], place: object):
        self._get, self._place = get, place
        with speaking_to(place):
            first = get()
        self._body, self.size, self._etag = first["Body"], first["ContentLength"], first["ETag"]
        self._position = self._body_position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (position := offset + (0, self._position, self.size)[whence]) < 0:
            raise OSError("Cannot seek to before the start")
        self._position = position
        return int(position)

    def readinto(self, buffer: Any) -> int:
        block = self._read(len(buffer))
        buffer[: len(block)] = block
        return len(block)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self._read(self.size), b""))

    def _read(self, most: int) -> bytes:
        if self._position >= self.size or not most:
            return b""
        with speaking_to(self._place):
            if self._position != self._body_position:
                self._body.close()
                self._body = self._get(Range=f"bytes={self._position}-", IfMatch=self._etag)["Body"]
            block: bytes = self._body.read(most)
        self._position = self._body_position = self._position + len(block)
        return block

    def close(self) -> None:
        if self._body is not None:
            self._body.close()
        super().close()


class Chained(io.RawIOBase):
    """Several streams as one. Each is opened when its turn comes."""

    def __init__(self, streams: Iterable[IO[bytes]]):
        self._streams = iter(streams)
        self._current: IO[bytes] | None = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while self._current is not None:
            if block := self._current.read(len(buffer)):
                buffer[: len(block)] = block
                return len(block)
            self._current.close()
            self._current = next(self._streams, None)
        return 0
