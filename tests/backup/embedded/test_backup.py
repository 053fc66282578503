import hashlib
import json
import stat
import zipfile

import pytest

from tests.backup.inside import CHECKPOINT
from tests.backup.installations import (
    assert_is_an_instant_between,
    assert_is_usable,
    backup_under_load,
)

ORIGINAL = f"projects/1/uploads/{hashlib.sha256(b'first original').hexdigest()}"
# Between the two copyings a file arrives and one is replaced. Once the instant has been taken,
# another connection removes the new one.
MEDDLING = """
from roadqa.backup.writing import Writer
copy, calls = Writer.copy_new_files, itertools.count()
def arrive():
    store_upload(Project.objects.get(), "passing.csv", b"passing", None)
    the_store().save(CHECKPOINT, io.BytesIO(b"epoch two"))
def leave():
    remove_if_unused(Project.objects.get().uploads.get(name="passing.csv"))
def elsewhere(work):
    (thread := threading.Thread(target=work)).start()
    thread.join()
def meddling(writer):
    if (call := next(calls)) == 1:
        elsewhere(leave)
    present = copy(writer)
    if call == 0:
        elsewhere(arrive)
    return present
Writer.copy_new_files = meddling
"""
NEARLY_FULL = """
import shutil
shutil.disk_usage = lambda _: shutil._ntuple_diskusage(0, 0, settings.DISK_RESERVE_BYTES + 100)
"""
FULL_ON_SYNC = """
import errno, os
def full(_):
    raise OSError(errno.ENOSPC, "No space left on device")
os.fsync = full
"""


def test_a_backup_under_load_restores_to_the_same_measurements_and_files(source, target, tmp_path):
    before, after = backup_under_load(source, tmp_path / "loaded.zip")
    target.succeed("restore", tmp_path / "loaded.zip")
    assert_is_an_instant_between(target.contents(), before, after)
    assert_is_usable(target, source.token)


def test_files_that_go_or_change_meanwhile(source, target, tmp_path):
    source.succeed("backup", "--out", tmp_path / "b.zip", before=MEDDLING)
    target.succeed("restore", tmp_path / "b.zip")
    assert target.contents() == source.contents()
    assert (target.data_dir / "files" / CHECKPOINT).read_bytes() == b"epoch two"


def test_only_its_owner_can_read_it_and_its_hashes_are_plain_sha256(source):
    assert stat.S_IMODE(source.backup.stat().st_mode) == 0o600
    with zipfile.ZipFile(source.backup) as archive:
        listed = json.loads(archive.read("roadqa-backup.json"))["files"][CHECKPOINT]
        assert archive.read(listed["path"]) == b"epoch 1"
    assert listed["sha256"] == hashlib.sha256(b"epoch 1").hexdigest()


def test_a_lost_file_is_reported_and_the_rest_is_kept(source, target, tmp_path):
    (source.data_dir / "files" / ORIGINAL).unlink()
    fault = "Project 1 (Ring road): the original core 7.csv is missing"
    (tmp_path / "b.zip").write_bytes(source.backup.read_bytes())
    for _ in range(2):
        assert fault in source.fail("backup", "--out", tmp_path / "b.zip")
    assert [it.read_bytes() for it in tmp_path.glob("b-before-*")] == [source.backup.read_bytes()]
    assert fault in target.succeed("restore", tmp_path / "b.zip")
    assert target.contents() == source.contents()


def test_it_replaces_nothing_but_a_backup(source, tmp_path):
    (tmp_path / "notes.txt").write_text("notes")
    (tmp_path / "link.zip").symlink_to(source.database)
    own = ("roadqa.sqlite3", "roadqa.sqlite3-wal", "secret.key", "files/new.zip", "https/new.zip")
    outs = [source.data_dir / name for name in own]
    outs += [tmp_path / name for name in ("notes.txt", "link.zip", "unmounted/b.zip")]
    said = source.inside(f"[command('backup', '--out', it) for it in {list(map(str, outs))}]")
    assert all(status == 1 and "Give another --out" in output for status, output in said)
    assert (tmp_path / "notes.txt").read_text() == "notes"
    assert source.contents() == source.first_contents


@pytest.mark.parametrize("disk", [NEARLY_FULL, FULL_ON_SYNC], ids=["foreseen", "sudden"])
def test_a_full_disk_leaves_the_earlier_backup_and_nothing_else(source, tmp_path, disk):
    out = tmp_path / "b.zip"
    out.write_bytes(source.backup.read_bytes())
    assert "full" in source.fail("backup", "--out", out, before=disk)
    assert list(tmp_path.iterdir()) == [out]
    assert out.read_bytes() == source.backup.read_bytes()


@pytest.mark.parametrize("command", [["backup", "--out", "unused.zip"], ["verify"]])
def test_a_mistyped_folder_is_an_error_and_is_not_made(source, tmp_path, command):
    done = source.command(*command, "--data", tmp_path / "dtaa")
    assert done.returncode == 1
    assert "There is no installation in" in done.stderr
    assert not list(tmp_path.iterdir())
