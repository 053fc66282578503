"""Starts children as copies of a process that has already imported what they need.

A launcher is forked before its parent opens a connection or computes anything, and itself only
imports. So no copy inherits a connection, or a pool whose threads it lacks.
"""

import ctypes
import gc
import json
import os
import runpy
import socket
import sys
import traceback
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from setproctitle import setproctitle

PR_SET_CHILD_SUBREAPER = 36
MOST_BYTES = 64 * 1024
MOST_FILES = 16


class Launcher:
    """Runs `module` on request. It lets go of `parents_files`, such as locks and sockets."""

    def __init__(self, module: str, prepare: Callable[[], object], parents_files: Collection[int]):
        self.module = module
        self.parents_files = set(parents_files)
        self.requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        _fork(lambda: self._serve(theirs, prepare))
        theirs.close()

    def launch(self, arguments: Sequence[str], stdin: int, pass_fds: Sequence[int]) -> int | None:
        """The id of a new child of this process, or None if it must be started afresh."""
        # Any other number may by now belong to a library in the launcher.
        if not self.parents_files.issuperset(pass_fds):
            return None
        request = json.dumps([list(arguments), [0, *pass_fds]]).encode()
        with suppress(OSError), _adopting_orphans():
            socket.send_fds(self.requests, [request], [stdin, *pass_fds])
            return int(self.requests.recv(MOST_BYTES) or 0) or None
        return None

    def _serve(self, requests: socket.socket, prepare: Callable[[], object]) -> None:
        os.setpgid(0, 0)
        setproctitle(f"roadqa: launcher ({self.module})")
        self.requests.close()
        _let_go_of({0, *self.parents_files})
        os.dup2(2, 1)
        prepare()
        # The collector then leaves these objects alone, and copies go on sharing their memory.
        gc.freeze()
        gc.enable()
        with suppress(ConnectionError):
            while self._answer(requests):
                pass

    def _answer(self, requests: socket.socket) -> bool:
        request, files, *_ = socket.recv_fds(requests, MOST_BYTES, MOST_FILES)
        if not request:
            return False
        arguments, numbers = json.loads(request)

        def become_child() -> None:
            requests.close()
            for file, number in zip(files, numbers, strict=True):
                os.dup2(file, number)
                os.close(file)
            _run_as_main(self.module, arguments)

        requests.send(_fork_orphan(become_child))
        for file in files:
            os.close(file)
        return True


def open_files() -> set[int]:
    listed = list(Path("/proc/self/fd").iterdir())
    # The listing's own number is closed again by now.
    return {int(path.name) for path in listed if path.is_symlink()} - {0, 1, 2}


def _let_go_of(files: Collection[int]) -> None:
    """Their numbers stay taken, for the files that children are passed."""
    with Path(os.devnull).open() as nothing:
        for number in files:
            os.dup2(nothing.fileno(), number)


def _run_as_main(module: str, arguments: list[str]) -> None:
    os.setpgid(0, 0)
    sys.argv = [module, *arguments]
    setproctitle(" ".join(sys.argv))
    runpy.run_module(module, run_name="__main__")


@contextmanager
def _adopting_orphans() -> Iterator[None]:
    """Makes the launched process this one's own child, so that its end can be waited for."""
    libc = ctypes.CDLL(None)
    if libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError("This system cannot adopt a process")
    try:
        yield
    finally:
        libc.prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def _fork_orphan(work: Callable[[], object]) -> bytes:
    """Forks twice, and returns the grandchild's id in digits once its parent has gone."""
    reading, writing = os.pipe()

    def in_grandchild() -> None:
        os.close(reading)
        os.close(writing)
        work()

    middle = _fork(lambda: os.write(writing, b"%d" % _fork(in_grandchild)))
    os.close(writing)
    os.waitpid(middle, 0)
    with os.fdopen(reading, "rb") as answer:
        return answer.read() or b"0"


def _fork(work: Callable[[], object]) -> int:
    _flush()
    return os.fork() or _do_and_exit(work)


def _do_and_exit(work: Callable[[], object]) -> NoReturn:
    """A copy must never return into its parent's code, or run its parent's clean-ups."""
    status = 1
    try:
        work()
        status = 0
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException:
        traceback.print_exc()
    finally:
        _flush()
        os._exit(status)


def _flush() -> None:
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
