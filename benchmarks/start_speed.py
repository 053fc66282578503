"""How soon `roadqa serve` is ready, and how soon other commands answer.

python -m benchmarks.start_speed
"""

import statistics
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

import httpx
import psutil

from tests.fixtures.server import Server

TARGET_S = 5.0
STARTS = 5
COMMANDS = (["--help"], ["send", "--help"], ["analyse", "--help"])


def start(server: Server) -> tuple[float, float, float]:
    """Seconds until /healthz and a page answer, and the CPU time and memory of all processes."""
    began = time.perf_counter()
    with redirect_stdout(None), server:
        httpx.get(f"{server.url}/", follow_redirects=True).raise_for_status()
        seconds = time.perf_counter() - began
        # Workers on other queues may still be starting.
        time.sleep(2)
        supervisor = psutil.Process(server.process.pid)
        family = [supervisor, *supervisor.children(recursive=True)]
        cpu_s = sum(sum(process.cpu_times()[:2]) for process in family)
        return seconds, cpu_s, sum(process.memory_full_info().pss for process in family) / 1e6


def command_s(server: Server, arguments: list[str]) -> float:
    began = time.perf_counter()
    server.command(*arguments).check_returncode()
    return time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder), from_scratch=True)
        first, *later = [start(server) for _ in range(1 + STARTS)]
        seconds, cpu_s, memory_mb = zip(*later, strict=True)
        print(f"First start, which makes the database: {first[0]:.1f} s")
        print(
            f"Later starts: median {statistics.median(seconds):.1f} s, slowest of {STARTS} "
            f"{max(seconds):.1f} s (target: under {TARGET_S:g} s); "
            f"{statistics.median(cpu_s):.1f} CPU-seconds and {max(memory_mb):.0f} MB in all"
        )
        for arguments in COMMANDS:
            seconds = statistics.median(command_s(server, arguments) for _ in range(3))
            print(f"roadqa {' '.join(arguments)}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
