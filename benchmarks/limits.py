"""What it costs to refuse a file that is past a limit: bombs, deep nesting, vast sheets.

    python -m benchmarks.limits [WORD]...

Each file is shown to every recogniser, as a dropped one is, and then given to its own reader.
Memory is the whole worker's, with every method imported. Words choose cases by name.
"""

import resource
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.costs import Cost, cost_of, forked, import_methods
from tests.workers.readers.oversized import LARGE, SMALL
from tests.workers.readers.reading import read, stored
from workers.contract import InputFile
from workers.methods import recognise
from workers.refusals import Refusal

MOST_SECONDS, MOST_MB = 10, 1000
# So that a reader which has lost its limit fails here, and does not take the machine with it.
ADDRESS_SPACE_BYTES = 8 * 1024**3
CASES = SMALL | LARGE


def written(title: str, folder: Path) -> list[InputFile]:
    return stored(folder, {CASES[title].name: CASES[title].make()})


def refusal_code(reader: str, files: list[InputFile]) -> str:
    with suppress(Refusal):
        recognise(files)
    try:
        read(reader, files)
    except Refusal as refusal:
        return refusal.code
    return "not refused"


def measured(reader: str, files: list[InputFile]) -> Cost:
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE_BYTES, ADDRESS_SPACE_BYTES))
    return cost_of(lambda: refusal_code(reader, files))


def is_refused_cheaply(title: str) -> bool:
    with TemporaryDirectory() as folder:
        files = forked(written, title, Path(folder))
        size_mb = files[0].path.stat().st_size / 1e6
        cost = forked(measured, CASES[title].reader, files)
    met = cost.result == CASES[title].code and cost.seconds < MOST_SECONDS
    met = met and cost.peak_mb < MOST_MB
    figures = f"{size_mb:8.2f} {cost.seconds:6.2f} {cost.peak_mb:6.0f}"
    print(f"{title:38} {figures}  {cost.result}{'' if met else '  MISSED'}", flush=True)
    return met


def main(words: list[str]) -> int:
    import_methods()
    print(f"Targets: {MOST_SECONDS} s of processor time and {MOST_MB} MB")
    print(f"{'':38} {'file MB':>8} {'s':>6} {'MB':>6}")
    titles = [title for title in CASES if not words or any(word in title for word in words)]
    return 0 if all(list(map(is_refused_cheaply, titles))) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
