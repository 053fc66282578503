import json
import re
import stat
import zipfile
from pathlib import Path

import pytest

from tests.backup.inside import CHECKPOINT

MANIFEST = "roadqa-backup.json"
KILLED_AMONG_THE_FILES = """
import os
from roadqa.storage.folder import FolderStore
save = FolderStore.save
def save_and_die(*arguments):
    save(*arguments)
    os._exit(9)
FolderStore.save = save_and_die
"""
START = "from roadqa.cli.installation import setup_django\nsetup_django(None)"


def rewritten(backup, out, change):
    """`change` gets the manifest and the members. ZIP's own checksums are right afterwards."""
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members[MANIFEST])
    change(manifest, members)
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in (members | {MANIFEST: json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return out


def named(group, name):
    def change(manifest, _):
        manifest[group][name] = manifest["files"][CHECKPOINT]

    return change


def test_every_row_file_and_key_comes_back(source, target):
    target.succeed("restore", source.backup)
    assert target.contents() == source.first_contents
    for name in ("secret.key", "https/authority.pem"):
        assert (target.data_dir / name).read_text() == (source.data_dir / name).read_text()
        assert stat.S_IMODE((target.data_dir / name).stat().st_mode) == 0o600
    schema = "sorted(connection.cursor().execute('SELECT name, type FROM sqlite_master'))"
    assert target.inside(schema) == source.inside(schema)


def test_a_running_job_runs_again_once_and_half_an_upload_is_forgotten(source, target, tmp_path):
    job = source.inside("start_work()")
    source.succeed("backup", "--out", tmp_path / "b.zip")
    target.succeed("restore", tmp_path / "b.zip")
    twice = f"from roadqa.jobs.running import run_job\nrun_job({job}, 'a')\nrun_job({job}, 'b')"
    restored = target.inside("contents()", before=twice)
    assert [mix["name"] for mix in restored["projects.Mix"].values()] == [f"job {job} attempt 2"]
    assert restored["jobs.Job"][str(job)]["state"] == "succeeded"
    assert restored["uploads.Transfer"] == restored["jobs.Agreement"] == {}


def test_bad_backups_are_refused_before_anything_changes(source, target, tmp_path):
    whole, empty = source.backup.read_bytes(), target.contents()
    contents = {
        "cut short": [b"", b"text", whole[: len(whole) // 2], whole[:-1]],
        "does not match its hash": [whole.replace(b"first original", b"frist original")],
    }
    changes = {
        "does not match its hash": [
            lambda _, members: members.update({f"files/{CHECKPOINT}": b"epoch 9"}),
            lambda _, members: members.pop("tables/results_measurement.msgpack"),
        ],
        "newer RoadQA": [
            lambda manifest, _: manifest["migrations"].append(["results", "9999_later"]),
            lambda manifest, _: manifest.update(format=2, tables=None),
        ],
        "outside the installation": [
            *(named("files", it) for it in ("../out", f"{tmp_path}/out", "a/../../../out")),
            *(named("keys", it) for it in ("../out", "https/..", "roadqa.sqlite3")),
        ],
        "other tables": [lambda manifest, _: manifest["tables"][0]["columns"].update(x="x")],
    }
    expected = {}
    for words, cases in [*contents.items(), *changes.items()]:
        for case in cases:
            path = tmp_path / f"{len(expected)}.zip"
            rewritten(source.backup, path, case) if callable(case) else path.write_bytes(case)
            expected[str(path)] = words
    said = target.inside(f"[command('restore', it) for it in {list(expected)}]")
    for (status, output), words in zip(said, expected.values(), strict=True):
        assert (status, words in output, "Nothing was changed" in output) == (1, True, True), output
    assert target.contents() == empty
    assert not (tmp_path / "out").exists()


def test_data_is_replaced_only_when_asked_and_is_kept(source):
    source.inside("add_a_test()")
    later = source.contents()
    assert "--replace" in source.fail("restore", source.backup)
    assert source.contents() == later

    said = source.succeed("restore", source.backup, "--replace")
    assert source.contents() == source.first_contents
    kept = Path(re.search("kept in (.*)", said)[1])
    done = source.command("verify", "--data", kept)
    assert "4 files against their hashes" in done.stdout, done.stderr
    assert done.returncode == 0


def test_a_running_installation_is_refused(source, target):
    assert "RoadQA is running" in target.fail("restore", source.backup, before=START)


def test_an_interrupted_restore_is_not_served_and_can_be_run_again(source, target):
    with pytest.raises(AssertionError, match="Ended with status"):
        target.run("restore", source.backup, before=KILLED_AMONG_THE_FILES)
    for command in (["worker"], ["verify"], ["migrate"], ["backup", "--out", "unused.zip"]):
        assert "has not finished" in target.fail(*command)
    target.succeed("restore", source.backup)
    assert target.contents() == source.first_contents
