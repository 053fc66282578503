"""Children that are copied from a launcher must behave as those started afresh do."""

import subprocess
import sys
import textwrap

import pytest

from tests.fixtures.server import CHECKOUT

CHILD = """
import os, sys
from roadqa.children import end_with_parent

end_with_parent()
print("colorsys" in sys.modules, os.getpgrp() == os.getpid(), flush=True)
sys.exit(int(sys.argv[1]))
"""
PARENT = """
import fcntl, psutil
from roadqa.children import Child, preload

lock = open("lock", "w")
fcntl.flock(lock, fcntl.LOCK_EX)
preload(lambda: None, {"child": lambda: __import__("colorsys")})

def status_of(*arguments):
    child = Child("child", *arguments)
    child.process.wait(60)
    return child.process.returncode
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Launchers are for Linux")


def run(folder, code):
    (folder / "child.py").write_text(CHILD)
    command = [sys.executable, "-c", PARENT + textwrap.dedent(code)]
    environment = {"PYTHONPATH": f"{CHECKOUT}:{folder}"}
    options = {"capture_output": True, "text": True, "timeout": 120}
    return subprocess.run(command, cwd=folder, env=environment, check=True, **options)


def test_a_child_has_the_imports_and_a_group_of_its_own_and_its_status_is_known(tmp_path):
    done = run(tmp_path, "print(status_of('0'), status_of('7'), status_of('no number'))")
    assert done.stdout == "0 7 1\n"
    assert done.stderr.count("True True") == 3
    assert "ValueError" in done.stderr


def test_children_still_start_once_the_launcher_is_killed(tmp_path):
    done = run(tmp_path, "psutil.Process().children()[0].kill()\nprint(status_of('7'))")
    assert (done.stdout, done.stderr) == ("7\n", "False True\n")


def test_a_launcher_does_not_keep_its_parents_lock(tmp_path):
    code = """
    status_of("0")
    lock.close()
    fcntl.flock(open("lock", "w"), fcntl.LOCK_EX | fcntl.LOCK_NB)
    print("free")
    """
    assert run(tmp_path, code).stdout == "free\n"
