"""Processor time and peak memory of one piece of work, in a process of its own."""

import gc
import resource
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import psutil

from benchmarks.measuring import apart
from workers.methods import ALL_NAMES, spec_named


class Cost(NamedTuple):
    seconds: float
    # Both include any process that the work started.
    peak_mb: float
    added_mb: float
    result: Any


def import_methods() -> None:
    """Once, for all the processes that are then forked."""
    import_module("matplotlib.figure")
    for spec in map(spec_named, ALL_NAMES):
        spec.load()
        resolve_name(spec.recogniser or spec.entry)
    # As a worker does, so that collections do not walk the libraries.
    gc.freeze()


def forked(work: Callable[..., Any], *arguments: Any) -> Any:
    return apart(work, *arguments, start="fork")


def cost_of(work: Callable[[], Any]) -> Cost:
    """Linux alone can forget an earlier peak, such as that of the imports."""
    if sys.platform != "linux":
        raise SystemExit("This benchmark reads its memory figures from Linux.")
    Path("/proc/self/clear_refs").write_text("5")
    before_mb, before_s = psutil.Process().memory_info().rss / 1e6, _seconds()
    result = work()
    own_kb = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    # A child starts with its parent's figure, so only a higher one is its own.
    child_kb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    peak_mb = (own_kb + child_kb * (child_kb > own_kb)) * 1024 / 1e6
    return Cost(_seconds() - before_s, peak_mb, peak_mb - before_mb, result)


def _seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)
