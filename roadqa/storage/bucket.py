"""Files in an S3-compatible bucket. Only an installation that has one imports this, and boto3."""

import hashlib
import io
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from django.core.files import File
from storages.backends.s3 import S3Storage

from roadqa.storage.address import Address
from roadqa.storage.cache import Cache
from roadqa.storage.faults import StorageUnavailable
from roadqa.storage.store import BLOCK_BYTES, DRAFTS, Entry, Store, checked
from roadqa.storage.streams import Chained, ObjectReader, speaking_to

NAMED_BY_HASH = re.compile(r".*/[0-9a-f]{64}")
# S3's rule for every part of a multipart upload but the last.
SMALLEST_PART_BYTES = 5 * 1024**2
CLIENT = Config(
    connect_timeout=5,
    read_timeout=60,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=50,
    signature_version="s3v4",
    s3={"addressing_style": "path"},
    # Many compatible servers refuse the newer checksums. The signature covers the content.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


class BucketStore(Store):
    def __init__(self, address: Address, root: Path):
        self.address, self.root, self.cache = address, root, Cache(root)
        self._storage = S3Storage(
            endpoint_url=address.endpoint,
            bucket_name=address.bucket,
            location=address.prefix,
            region_name=address.region,
            access_key=address.key,
            secret_key=address.secret,
            security_token=None,
            session_profile=None,
            client_config=CLIENT,
            transfer_config=TransferConfig(use_threads=False),
        )
        # Made once: `connection` would make another for each thread, and so for each request.
        self._bucket = self._storage.bucket
        self._client = self._bucket.meta.client

    def __str__(self) -> str:
        return str(self.address)

    def open(self, name: str) -> IO[bytes]:
        reader = ObjectReader(partial(self._client.get_object, **self._at(name)), self)
        return io.BufferedReader(reader, BLOCK_BYTES // 4)

    def size(self, name: str) -> int | None:
        return self._head(name).get("ContentLength")

    def save(self, name: str, stream: IO[bytes]) -> None:
        with speaking_to(self):
            self._storage.save(checked(name), File(stream))

    def adopt(self, name: str, path: Path) -> None:
        with path.open("rb") as stream:
            self.save(name, stream)
        if NAMED_BY_HASH.fullmatch(name):
            self.cache.add(self._cache_key(name), path)

    def local_path(self, name: str) -> Path:
        """A file that is named by its hash never changes, so its copy needs no question."""
        version = "" if NAMED_BY_HASH.fullmatch(name) else self._head(name).get("ETag", "missing")
        key = self._cache_key(name, version)
        return self.cache.find(key) or self._fetch(name, key)

    def entries(self, folder: str = "") -> Iterator[Entry]:
        start = len(self._prefix(""))
        for page in self._pages(folder):
            for it in page.get("Contents", ()):
                if not it["Key"].endswith("/"):
                    yield Entry(it["Key"][start:], it["Size"], it["LastModified"].timestamp())

    def folders(self, folder: str) -> list[str]:
        pages = self._pages(folder, Delimiter="/")
        return [it["Prefix"].split("/")[-2] for p in pages for it in p.get("CommonPrefixes", ())]

    def delete(self, name: str) -> None:
        with speaking_to(self):
            self._storage.delete(checked(name))
        self.cache.forget(self._cache_key(name))

    def delete_folder(self, folder: str) -> None:
        for entry in list(self.entries(checked(folder))):
            self.delete(entry.name)

    def chained(self, names: Sequence[str]) -> IO[bytes]:
        return io.BufferedReader(Chained(map(self.open, names)), BLOCK_BYTES)

    def join(self, name: str, pieces: Sequence[tuple[str, int]]) -> None:
        """Of names and sizes. The server copies them itself where they are large enough."""
        names = [piece for piece, _ in pieces]
        if len(pieces) < 2 or any(size < SMALLEST_PART_BYTES for _, size in pieces[:-1]):
            self.save(name, self.chained(names))
            return
        with speaking_to(self):
            upload = self._bucket.Object(self._at(name)["Key"]).initiate_multipart_upload()
            try:
                parts = [self._copy_part(upload, *each) for each in enumerate(names, start=1)]
                upload.complete(MultipartUpload={"Parts": parts})
            except BaseException:
                upload.abort()
                raise

    def prepare(self, *, create: bool = False) -> None:
        if not self._has_bucket():
            if not create:
                raise self._no_bucket()
            # Another machine may be making it too. If nobody could, the trial below says why.
            with suppress(StorageUnavailable), speaking_to(self):
                where = {"LocationConstraint": self.address.region}
                is_default = self.address.region == "us-east-1"
                self._bucket.create(**({} if is_default else {"CreateBucketConfiguration": where}))
        trial = f"{DRAFTS}/{uuid.uuid4().hex}"
        self.save(trial, io.BytesIO(trial.encode()))
        with self.open(trial) as stream:
            is_kept = stream.read() == trial.encode()
        is_listed = any(entry.name == trial for entry in self.entries(DRAFTS))
        self.delete(trial)
        if not (is_kept and is_listed):
            raise StorageUnavailable(f"The bucket at {self} did not give back a trial file.")

    def tidy(self) -> None:
        super().tidy()
        self.cache.trim()

    def _fetch(self, name: str, key: str) -> Path:
        try:
            stream = self.open(name)
        except FileNotFoundError:
            return self.root / "missing" / key
        with stream:
            self.cache.make_room(stream.seek(0, io.SEEK_END))
            stream.seek(0)
            with self.draft_of(stream) as path:
                return self.cache.add(key, path)

    def _head(self, name: str) -> dict[str, Any]:
        """Empty for a missing file. S3 answers the same if the whole bucket is missing."""
        with suppress(FileNotFoundError), speaking_to(self):
            return dict(self._client.head_object(**self._at(name)))
        if not self._has_bucket():
            raise self._no_bucket()
        return {}

    def _has_bucket(self) -> bool:
        with suppress(FileNotFoundError), speaking_to(self):
            self._client.head_bucket(Bucket=self.address.bucket)
            return True
        return False

    def _no_bucket(self) -> StorageUnavailable:
        return StorageUnavailable(f"{self.address.endpoint} has no bucket {self.address.bucket}.")

    def _copy_part(self, upload: Any, number: int, name: str) -> dict[str, Any]:
        copied = upload.Part(number).copy_from(CopySource=self._at(name))
        return {"PartNumber": number, "ETag": copied["CopyPartResult"]["ETag"]}

    def _pages(self, folder: str, **options: str) -> Iterator[dict[str, Any]]:
        listing = self._client.get_paginator("list_objects_v2")
        where = {"Bucket": self.address.bucket, "Prefix": self._prefix(folder)}
        with speaking_to(self):
            yield from listing.paginate(**where, **options)

    def _prefix(self, folder: str) -> str:
        return "".join(f"{part}/" for part in (self.address.prefix, folder) if part)

    def _at(self, name: str) -> dict[str, str]:
        return {"Bucket": self.address.bucket, "Key": self._prefix("") + checked(name)}

    def _cache_key(self, name: str, version: str = "") -> str:
        return hashlib.sha256(f"{self}/{name} {version}".encode()).hexdigest()
