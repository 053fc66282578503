"""The coating method on rendered trays: time and memory at 12 MP, and the stone count.

python -m benchmarks.coating_tray
"""

import resource
import sys
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.measuring import apart, peak_mb_of
from workers.coating.simulation.render import render
from workers.coating.simulation.scene import Scene, varied_scene
from workers.coating.spec import SPEC, CoatingSettings
from workers.coating.tray import read_tray
from workers.contract import InputFile
from workers.learning.training import load_model
from workers.refusals import Refusal

MOST_S, MOST_MB, LEAST_EXACT_SHARE = 1.5, 1000, 0.95
LARGE = Scene(stones=30, stone_px=340, width_px=4000, height_px=3000, touching=0.2, markers=True)
COUNTED_TRAYS, RUNS = 160, 5


def saved(scene: Scene, folder: Path) -> list[Path]:
    return render(scene).save(folder)


def timed(paths: list[Path]) -> tuple[float, float, float]:
    """As `roadqa analyse` times it: the first run, the median run, and the peak memory."""
    learner, seconds = SPEC.learner, []
    model = load_model(learner) if learner and learner.starter else None
    SPEC.load()
    for _ in range(RUNS):
        started = perf_counter()
        SPEC.run([InputFile.at(path) for path in paths], model=model)
        seconds.append(perf_counter() - started)
    return seconds[0], median(seconds), peak_mb_of(resource.getrusage(resource.RUSAGE_SELF))


def is_quick(scene: Scene, folder: Path) -> bool:
    # Rendered apart, so that it is no part of the memory measured.
    paths = apart(saved, scene, folder, start="spawn")
    first_s, usual_s, peak_mb = apart(timed, paths, start="spawn")
    print(
        f"12 MP on {scene.background}, {scene.lights} light(s): {usual_s:.2f} s "
        f"(the first run {first_s:.2f} s), {peak_mb:.0f} MB"
    )
    return usual_s < MOST_S and peak_mb < MOST_MB


def is_counted_exactly(seed: int, folder: Path) -> bool:
    rendering = render(varied_scene(seed, lights=1 if seed % 5 else 8, for_scoring=True))
    try:
        tray = read_tray([InputFile.at(path) for path in rendering.save(folder)], CoatingSettings())
    except Refusal:
        return False
    whole = int(tray.stone_ids.max()) - len(tray.cut_ids)
    return not tray.is_loose and whole == rendering.stone_count


def main() -> int:
    with TemporaryDirectory() as name:
        folder = Path(name)
        met = [is_quick(replace(LARGE, background=sheet), folder) for sheet in ("green", "white")]
        met.append(is_quick(replace(LARGE, lights=8), folder))
        exact = sum(is_counted_exactly(seed, folder) for seed in range(COUNTED_TRAYS))
    print(f"Count exact on {exact} of {COUNTED_TRAYS} trays, of materials not tuned on")
    return 0 if all(met) and exact >= LEAST_EXACT_SHARE * COUNTED_TRAYS else 1


if __name__ == "__main__":
    sys.exit(main())
