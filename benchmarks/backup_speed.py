"""Time and memory of backup, restore and verify, at one size and at ten times that.

    python -m benchmarks.backup_speed [MEASUREMENTS]
    .ci/with-servers python -m benchmarks.backup_speed [MEASUREMENTS]

MEASUREMENTS is the larger size, with 400 bytes of files for each. The second form uses PostgreSQL.
It exits 1 if time grows faster than the data, or memory by more than half.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

RECORDED = 10_000
FILE_BYTES, FILE_BYTES_A_MEASUREMENT = 4_000_000, 400
MOST_TIME_RATIO, MOST_MEMORY_RATIO = 12.0, 1.5


def fill(count: int) -> None:
    """Some go through the real pipeline, and the rest are copies of those with other values."""
    from benchmarks import map_data
    from roadqa.cli.installation import setup_django

    setup_django(None)
    from django.db import connection, transaction

    from roadqa.projects.models import Project
    from roadqa.results.models import Measurement
    from roadqa.uploads.store import store_stream

    project = Project.objects.get(pk=map_data.fill("short_runs", RECORDED)["project"])
    names = [it.column for it in Measurement._meta.concrete_fields if not it.primary_key]
    values = [f"{it} + %(shift)s" if it in ("value", "lon", "lat") else it for it in names]
    copy = (
        f"INSERT INTO results_measurement ({', '.join(names)}) SELECT {', '.join(values)} "
        f"FROM results_measurement WHERE id <= {RECORDED}"
    )
    with transaction.atomic(), connection.cursor() as cursor:
        for number in range(1, count // RECORDED):
            cursor.execute(copy, {"shift": number / 70_001})
    for number in range(count * FILE_BYTES_A_MEASUREMENT // FILE_BYTES):
        store_stream(project, f"{number}.jpg", io.BytesIO(os.urandom(FILE_BYTES)), None)


def run(variables: dict[str, str], *arguments: object) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes of one process."""
    started, command = time.perf_counter(), [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def measure(count: int) -> dict[str, tuple[float, float, float]]:
    from tests.fixtures.server import Server, services

    with tempfile.TemporaryDirectory() as name, ExitStack() as databases:
        folder = Path(name)
        source, target = (
            Server(folder / it, **databases.enter_context(services())).environment for it in "ab"
        )
        run(source, "-m", "benchmarks.backup_speed", "--fill", count)
        run(target, "-m", "roadqa", "migrate")
        figures = {
            "backup": run(source, "-m", "roadqa", "backup", "--out", folder / "b.zip"),
            "restore": run(target, "-m", "roadqa", "restore", folder / "b.zip"),
            "verify": run(target, "-m", "roadqa", "verify"),
        }
        size_mb = (folder / "b.zip").stat().st_size / 1e6
    files_mb = count * FILE_BYTES_A_MEASUREMENT / 1e6
    print(f"{count:,} measurements and {files_mb:,.0f} MB of files: a backup of {size_mb:,.0f} MB")
    for command, (seconds, cpu_s, peak_mb) in figures.items():
        print(f"  {command:8}{seconds:7.1f} s ({cpu_s:.1f} s of CPU), {peak_mb:.0f} MB", flush=True)
    return figures


def compare(count: int) -> bool:
    small, large, is_met = measure(count // 10), measure(count), True
    for command in small:
        seconds, _, memory = (b / a for a, b in zip(small[command], large[command], strict=True))
        print(
            f"{command}: {seconds:.1f} times the time (target at most {MOST_TIME_RATIO:g}), "
            f"{memory:.2f} times the memory (target at most {MOST_MEMORY_RATIO:g})"
        )
        is_met &= seconds <= MOST_TIME_RATIO and memory <= MOST_MEMORY_RATIO
    return is_met


if __name__ == "__main__":
    if sys.argv[1:2] == ["--fill"]:
        fill(int(sys.argv[2]))
    else:
        sys.exit(not compare(int(sys.argv[1]) if sys.argv[1:] else 2_000_000))
