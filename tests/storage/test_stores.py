"""A folder and a bucket behave alike."""

import io
import random

import pytest
from django.core.exceptions import ImproperlyConfigured, SuspiciousFileOperation

from roadqa.storage.address import address_of
from roadqa.storage.faults import StorageUnavailable
from roadqa.storage.files import Stored
from roadqa.storage.stores import store_at, the_store
from tests.fixtures.buckets import BUCKET_URL, needs_bucket

CONTENT = random.Random(1).randbytes(700_000)
ABC_SHA256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"


def test_a_file_is_read_whole_and_from_any_place(either_store):
    file = Stored("projects/1/Prøve + 1%20.gz")
    file.write_bytes(CONTENT)
    assert (file.read_bytes(), file.local_path().read_bytes()) == (CONTENT, CONTENT)
    with file.open() as stream:
        assert stream.seek(0, io.SEEK_END) == file.size() == len(CONTENT)
        for start in (600_000, 5, 699_998, 700_000):
            stream.seek(start)
            assert stream.read(10) == CONTENT[start : start + 10]


def test_a_replaced_file_is_never_read_from_an_old_copy(either_store):
    file = Stored("consortia/1/models/1.rqmodel")
    for content in (b"old", b"new", b""):
        file.write_bytes(content)
        assert file.local_path().read_bytes() == file.read_bytes() == content


def test_a_missing_file(either_store):
    file = Stored(f"projects/1/uploads/{ABC_SHA256}")
    file.discard()
    assert (file.size(), file.local_path().exists()) == (None, False)
    with pytest.raises(FileNotFoundError):
        file.open()


def test_listing_and_removing_keep_to_their_folder(either_store):
    assert Stored("projects/1/uploads").save_by_hash(io.BytesIO(b"abc")) == (ABC_SHA256, 3)
    for name in ("projects/10/a", "parts/1/2"):
        Stored(name).write_bytes(b"1")
    assert Stored("projects/1").sizes() == {f"uploads/{ABC_SHA256}": 3}
    assert sorted(Stored("projects").folders()) == ["1", "10"]
    Stored("projects/1").discard_folder()
    assert [entry[:2] for entry in the_store().lasting()] == [("projects/10/a", 1)]
    assert not Stored(f"projects/1/uploads/{ABC_SHA256}").local_path().exists()


@pytest.mark.parametrize("name", ["../secret.key", "/etc/x", "projects/1/../2/a", "a//b", ""])
def test_no_name_leads_out(either_store, name):
    for act in (Stored(name).open, Stored(name).discard_folder):
        with pytest.raises(SuspiciousFileOperation):
            act()


@pytest.mark.parametrize("sizes", [[], [3, 4, 5], [5 * 1024**2, 7]])
def test_pieces_are_joined_in_order(bucket, sizes):
    pieces = {f"parts/a/{9 - n}": bytes([n]) * size for n, size in enumerate(sizes)}
    for name, content in pieces.items():
        Stored(name).write_bytes(content)
    the_store().join("whole", list(zip(pieces, sizes, strict=True)))
    assert Stored("whole").read_bytes() == b"".join(pieces.values())


@needs_bucket
def test_a_wrong_secret_or_bucket_never_reads_as_a_missing_file():
    secret = address_of(BUCKET_URL).secret
    for url in (BUCKET_URL.replace(secret, "wrong"), f"{BUCKET_URL}-misspelt"):
        store = store_at(url)
        for act in (store.size, store.open, store.local_path):
            with pytest.raises(StorageUnavailable) as raised:
                act(f"projects/1/uploads/{ABC_SHA256}")
            assert secret not in str(raised.value)


def test_an_address():
    address = address_of("s3://key:a%2Fb@s3.example.org:9000/roads/live/?region=eu-north-1")
    assert (str(address), address.key, address.secret, address.region) == (
        *("https://s3.example.org:9000/roads/live", "key", "a/b", "eu-north-1"),
    )


@pytest.mark.parametrize(
    "url",
    [
        *("https://k:hush@example.org/b", "s3://k:hush@example.org", "s3://example.org/hush"),
        *("s3://k:hush/1@example.org/b", "s3://k:hush@example.org/b?zone=1", "/srv/hush"),
    ],
)
def test_a_bad_address_is_explained_without_its_secret(url):
    with pytest.raises(ImproperlyConfigured, match="must look like") as raised:
        address_of(url)
    assert "hush" not in str(raised.value)
