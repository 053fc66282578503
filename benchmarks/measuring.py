"""Timing a call or a command. It imports little, since a child's peak memory starts from ours."""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import Any

ROOT = Path(__file__).parents[1]
ROADQA = [sys.executable, "-m", "roadqa"]


def timed(work: Callable[..., Any], *arguments: Any, runs: int = 1) -> tuple[float, Any]:
    """The seconds of its quickest run, and its result."""
    seconds = []
    for _ in range(runs):
        started = perf_counter()
        result = work(*arguments)
        seconds.append(perf_counter() - started)
    return min(seconds), result


def apart(work: Callable[..., Any], *arguments: Any, start: str | None = None) -> Any:
    """In a process of its own. `start` is how multiprocessing makes that."""
    with ProcessPoolExecutor(1, get_context(start)) as pool:
        return pool.submit(work, *arguments).result()


def peak_mb_of(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def analysed(method: str, *arguments: object, settings: Iterable[str] = ()) -> dict[str, Any]:
    """The JSON of `roadqa analyse` in a fresh process, with its `peak_mb` and `cpu_s` added."""
    command = [*ROADQA, "analyse", method, *map(str, arguments), "--json"]
    command += [part for setting in settings for part in ("--set", setting)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    costs = {"peak_mb": peak_mb_of(usage), "cpu_s": usage.ru_utime + usage.ru_stime}
    return json.loads(output) | costs
