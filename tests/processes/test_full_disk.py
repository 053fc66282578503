import os
import subprocess
import sys

import pytest

from tests.fixtures.server import CHECKOUT, DATABASE_FILE, migrated_database

# In a namespace of its own, so that the mount ends with the story.
ON_A_SMALL_DISK = [
    *("unshare", "--map-root-user", "--mount", "sh", "-c"),
    'mount -t tmpfs -o size=300m tmpfs "$0" && exec "$@"',
]


@pytest.mark.skipif(bool(os.environ.get("ROADQA_TEST_DATABASE_URL")), reason="it is about SQLite")
def test_a_really_full_disk_gives_clear_errors_and_damages_nothing(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    command = [*ON_A_SMALL_DISK, disk]
    if sys.platform != "linux" or subprocess.run([*command, "true"]).returncode:
        pytest.skip("this machine does not allow a private mount")
    (tmp_path / DATABASE_FILE).write_bytes(migrated_database())
    story = [sys.executable, "-m", "tests.processes.full_disk", tmp_path]
    assert subprocess.run([*command, *story], cwd=CHECKOUT, timeout=600).returncode == 0
