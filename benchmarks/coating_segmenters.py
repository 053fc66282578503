"""The default segmenter against the paper's XGBoost pipeline, and strokes to a preview.

    python -m benchmarks.coating_segmenters

The paper's pipeline has all of Table 2's features and 480 trees of depth 12 for each class. It
learns from far fewer pixels here than in the paper, so its trees are smaller and it runs faster.
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import cv2
import numpy as np

from benchmarks.measuring import timed
from workers.coating.learning.lessons import lesson_of
from workers.coating.learning.preview import preview
from workers.coating.learning.scoring import confusion_of, pixel_figures
from workers.coating.learning.trees import GROWTHS, grow, joined, labelled_pixels
from workers.coating.simulation.render import render
from workers.coating.simulation.scene import Scene, varied_scene
from workers.coating.spec import CoatingSettings
from workers.coating.surface.choice import choose_segmenter
from workers.coating.surface.cues import view_of
from workers.coating.surface.design import Design, Segmenter
from workers.coating.surface.segmenting import surface_of
from workers.coating.tray import read_tray, tray_of
from workers.contract import InputFile
from workers.formats.photos import jpeg_of

LEAST_SPEED_UP, MOST_PREVIEW_S = 50, 5
TRAINING_TRAYS, PIXELS_EACH = 12, 3000
# The paper's stones fill boxes of about 376 by 403 pixels.
PAPER_SIZE = {"stones": 4, "stone_px": 330, "width_px": 1600, "height_px": 1400, "touching": 0}


def paper_segmenter() -> Segmenter:
    design = Design(segmenter="xgboost", form="paper", is_own=True)
    small = {"stones": 1, "stone_px": 330, "width_px": 720, "height_px": 720, "markers": False}
    scenes = (replace(varied_scene(seed, 8), **small) for seed in range(TRAINING_TRAYS))
    lessons = (
        lesson_of(view_of(tray_of(each.frames, mask=each.stones > 0)), each.classes)
        for each in map(render, scenes)
    )
    pixels = joined(labelled_pixels(lessons, "paper", PIXELS_EACH, seed=0))
    return grow(design, GROWTHS["paper"], [pixels.matrix(design)])[0]


def speed_up(scene: Scene, paper: Segmenter, folder: Path) -> float:
    rendering = render(scene)
    files, count = [InputFile.at(path) for path in rendering.save(folder)], rendering.stone_count
    started = perf_counter()
    tray = read_tray(files, CoatingSettings())
    shared_s, times = perf_counter() - started, []
    print(f"{count} stones about {view_of(tray).closeup.tray_stone_px:.0f} px wide, 8 lights:")
    for name, segmenter, runs in (
        ("paper", paper, 1),
        ("default", choose_segmenter("auto", None), 12),
    ):
        seconds, surface = timed(lambda each: surface_of(view_of(tray), each), segmenter, runs=runs)
        times.append(seconds)
        figures = pixel_figures(confusion_of(rendering.classes, surface.classes))
        accuracy = f"{figures['pixel_accuracy_pct']:.1f} % of pixels right (simulated)"
        print(f"  {name}: {1000 * times[-1] / count:.1f} ms a stone, {accuracy}")
    paper_s, default_s = times
    whole = (paper_s + shared_s) / (default_s + shared_s)
    print(f"  {paper_s / default_s:.0f} times; {whole:.0f} with reading and finding added to both")
    return paper_s / default_s


def preview_seconds(folder: Path) -> float:
    """From a 12 MP file with 120 stones, in a worker that has its libraries loaded."""
    rendering = render(Scene(stones=120, stone_px=70, width_px=1600, height_px=1200, touching=0.3))
    path = folder / "large.jpg"
    path.write_bytes(
        jpeg_of(cv2.resize(rendering.frames[0], (4000, 3000), interpolation=cv2.INTER_CUBIC))
    )
    strokes = rendering.classes * (np.arange(1200) % 150 < 8)[:, None]
    files = [InputFile.at(path)]
    return timed(lambda: preview(read_tray(files, CoatingSettings()), strokes), runs=2)[0]


def main() -> None:
    paper, scene = paper_segmenter(), varied_scene(0, 8, for_scoring=True)
    with TemporaryDirectory() as folder:
        ratio = speed_up(replace(scene, **PAPER_SIZE), paper, Path(folder))
        speed_up(scene, paper, Path(folder))
        preview_s = preview_seconds(Path(folder))
    print(f"Strokes to a retrained preview: {preview_s:.2f} s")
    sys.exit(ratio < LEAST_SPEED_UP or preview_s > MOST_PREVIEW_S)


if __name__ == "__main__":
    main()
