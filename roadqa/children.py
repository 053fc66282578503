"""Child processes that end with their parent, however it ends."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

CODE_DIR = Path(__file__).resolve().parent.parent
# Keeps a child that cannot start from taking a whole core.
LEAST_S_BETWEEN_STARTS = 2.0


class Child:
    """Runs a module. Its standard input is a pipe that only the parent holds open."""

    def __init__(self, module: str, *arguments: str, pass_fds: Sequence[int] = ()):
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            # -P: a folder named `workers` in the current directory must not be imported.
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=sys.__stderr__,
            pass_fds=pass_fds,
            env=_environment(),
            # Ctrl+C then reaches only the parent, which stops its children in good order.
            process_group=0,
        )

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    @property
    def may_restart(self) -> bool:
        return not self.is_alive and time.monotonic() - self.started_at > LEAST_S_BETWEEN_STARTS

    def stop(self, grace_s: float = 0.0) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(grace_s)
        self.process.kill()
        self.process.wait()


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
