"""Each method on a usual input and on ten times that: does its cost keep in proportion?

    python -m benchmarks.scaling [WORD]...

The inputs are simulated. Each is recognised, analysed and drawn in a fresh process. Time is the
processor's, and memory is the peak above the imports and the model. Words choose cases by name.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.costs import Cost, cost_of, forked, import_methods
from benchmarks.scaling_inputs import CASES
from workers.contract import InputFile
from workers.learning.training import load_model
from workers.methods import recognise, spec_named

# Ten, with room for sorting and for an input that no longer fits the processor's caches.
MOST_RATIO = 13
# A smaller figure is mostly noise, so a ratio is taken against these at the least.
LEAST_S, LEAST_MB = 0.05, 10


def measured(title: str, folder: Path) -> Cost:
    case = CASES[title]
    spec, files = spec_named(case.method), list(map(InputFile.at, sorted(folder.iterdir())))
    needs_model = spec.learner and spec.learner.needs_model(spec.parse_settings(case.settings))
    model = load_model(spec.learner) if spec.learner and needs_model else None

    def work() -> None:
        if spec.recogniser:
            recognise(files)
        for draw in spec.run(files, case.settings, model=model).artefacts.values():
            draw()

    return cost_of(work)


def cost_at(title: str, times: int) -> tuple[Cost, float]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        forked(CASES[title].write, folder, times)
        size_mb = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
        return forked(measured, title, folder), size_mb


def keeps_in_proportion(title: str) -> bool:
    (usual, _), (large, size_mb) = cost_at(title, 1), cost_at(title, 10)
    slower = large.seconds / max(usual.seconds, LEAST_S)
    larger = large.added_mb / max(usual.added_mb, LEAST_MB)
    met = max(slower, larger) <= MOST_RATIO
    print(
        f"{title:42} {size_mb:7.1f} | {usual.seconds:6.2f} {large.seconds:6.2f} {slower:5.1f} | "
        f"{usual.added_mb:6.0f} {large.added_mb:6.0f} {larger:5.1f}{'' if met else '  MISSED'}",
        flush=True,
    )
    return met


def main(words: list[str]) -> int:
    import_methods()
    print(f"Target: ratios of at most {MOST_RATIO}")
    print(f"{'Usual input':42} {'10× MB':>7} | {'s':>6}  10× s ratio | {'MB':>6} 10× MB ratio")
    titles = [title for title in CASES if not words or any(word in title for word in words)]
    return 0 if all(list(map(keeps_in_proportion, titles))) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
