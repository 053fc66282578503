"""Child processes that end with their parent, however it ends."""

import gc
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from roadqa.launchers import Launcher, open_files

CODE_DIR = Path(__file__).resolve().parent.parent
# Keeps a child that cannot start from taking a whole core.
LEAST_S_BETWEEN_STARTS = 2.0

_launchers: dict[str, Launcher] = {}


def preload(shared: Callable[[], object], each: Mapping[str, Callable[[], object]]) -> None:
    """Runs `shared` here, then each module's function once for all its children.

    They may only import. Call it before any connection is opened. Only Linux forks safely with
    these libraries loaded, so elsewhere every child imports for itself.
    """
    if sys.platform != "linux":
        return
    own_files = open_files()
    # Imports leave little garbage, and looking for it takes a tenth of their time.
    gc.disable()
    shared()
    for module, prepare in each.items():
        _launchers[module] = Launcher(module, prepare, own_files)
        own_files.add(_launchers[module].requests.fileno())
    gc.freeze()
    gc.enable()


class Launched:
    """What is needed of `subprocess.Popen`, for a child that a launcher has made."""

    def __init__(self, pid: int):
        self.pid = pid
        self.returncode: int | None = None
        self._process = psutil.Process(pid)

    def poll(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self.wait(0)
        return self.returncode

    def wait(self, timeout: float | None = None) -> None:
        try:
            status = self._process.wait(timeout)
        except psutil.TimeoutExpired as error:
            raise subprocess.TimeoutExpired(str(self.pid), error.seconds) from error
        self.returncode = 1 if status is None else int(status)

    def terminate(self) -> None:
        if self.poll() is None:
            self._process.terminate()

    def kill(self) -> None:
        if self.poll() is None:
            self._process.kill()


class Child:
    """Runs a module. Its standard input is a pipe that only the parent holds open."""

    def __init__(self, module: str, *arguments: str, pass_fds: Sequence[int] = ()):
        self.started_at = time.monotonic()
        stdin, held_end = os.pipe()
        self._lifeline = os.fdopen(held_end, "wb")
        launcher = _launchers.get(module)
        pid = launcher.launch(arguments, stdin, pass_fds) if launcher else None
        self.process = Launched(pid) if pid else _start(module, arguments, stdin, pass_fds)
        os.close(stdin)

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    @property
    def may_restart(self) -> bool:
        return not self.is_alive and time.monotonic() - self.started_at > LEAST_S_BETWEEN_STARTS

    def grown_bytes(self) -> int:
        """The memory that it no longer shares with its launcher. Zero if it had none."""
        with suppress(psutil.Error):
            if isinstance(self.process, Launched):
                return psutil.Process(self.process.pid).memory_full_info().uss
        return 0

    def stop(self, grace_s: float = 0.0) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(grace_s)
        self.process.kill()
        self.process.wait()


def _start(
    module: str, arguments: Sequence[str], stdin: int, pass_fds: Sequence[int]
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        # -P: a folder named `workers` in the current directory must not be imported.
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=stdin,
        stdout=sys.__stderr__,
        pass_fds=pass_fds,
        env=_environment(),
        # Ctrl+C then reaches only the parent, which stops its children in good order.
        process_group=0,
    )


def _environment() -> dict[str, str]:
    if not (CODE_DIR / "manage.py").exists():
        return dict(os.environ)
    paths = [str(CODE_DIR), *filter(None, [os.environ.get("PYTHONPATH")])]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}


def end_with_parent() -> None:
    """Call first in a child. The system closes the parent's end of the pipe even on `kill -9`."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
