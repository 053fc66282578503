"""Coverage and four-class accuracy on rendered trays, from JPEG files. All of it is simulated.

    python -m benchmarks.coating_accuracy [--trays 32]

Their aggregates and backgrounds are not among those trained on. Stones are found as in any
photo, and a stone pixel that is missed counts as wrong.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from workers.coating.figures import measure
from workers.coating.simulation.render import render
from workers.coating.simulation.scene import Scene, varied_scene
from workers.coating.spec import CoatingSettings
from workers.coating.surface import segment
from workers.coating.tray import read_bare_reference, read_tray
from workers.contract import InputFile
from workers.refusals import Refusal

MOST_ERROR_PCT, LEAST_ACCURACY_PCT = 3, 90
# Earlier trays were looked at in search of faults.
FIRST_SEED = 128
# A name, the segmenter, and whether it gets the photo of the bare aggregate.
WAYS = (
    ("default", "auto", False),
    ("with bare photo", "auto", True),
    ("thresholds", "thresholds", False),
)


def errors_of(scene: Scene, folder: Path) -> list[tuple[float, float]]:
    """For each way, the error of coverage and the share of stone pixels in the right class."""
    rendering = render(scene)
    paths = [*rendering.save(folder), *render(scene.bare()).save(folder, "bare")]
    files, settings = list(map(InputFile.at, paths)), CoatingSettings(bare_photo=paths[-1].name)
    tray, bare, found = read_tray(files, settings), read_bare_reference(files, settings), []
    for _, segmenter, has_bare in WAYS:
        classes = segment(
            tray, bare if has_bare else None, CoatingSettings(segmenter=segmenter)
        ).classes
        coverage_pct = measure(tray.stone_ids, classes, is_loose=tray.is_loose).values()[
            "coverage_pct"
        ]
        is_right = (classes == rendering.classes)[rendering.classes > 0]
        found.append((abs(coverage_pct - rendering.coverage_pct), 100 * is_right.mean()))
    return found


def meets_targets(title: str, scenes: list[Scene], folder: Path) -> bool:
    found, has_lights = [], scenes[0].lights > 1
    for scene in scenes:
        try:
            found.append(errors_of(scene, folder))
        except Refusal as refusal:
            print(f"  refused: {scene.aggregate} on {scene.background}, {refusal.code}")
    errors, accuracies = np.transpose(found)
    print(f"{title}, {len(found)} trays")
    for (name, _, _), error, accuracy in zip(WAYS, errors, accuracies, strict=True):
        within = f"{np.sum(error <= MOST_ERROR_PCT)} within {MOST_ERROR_PCT}"
        four = f"; four classes {accuracy.mean():.1f} %, worst {accuracy.min():.1f}" * has_lights
        print(
            f"  {name}: coverage off by {error.mean():.1f}, worst {error.max():.1f}, {within}{four}"
        )
    is_accurate = accuracies[0].mean() >= LEAST_ACCURACY_PCT or not has_lights
    return is_accurate and errors[0].mean() <= MOST_ERROR_PCT and len(found) == len(scenes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trays", type=int, default=32)
    count = parser.parse_args().trays
    photos = [varied_scene(FIRST_SEED + seed, 1, for_scoring=True) for seed in range(count)]
    cabinet = [
        varied_scene(FIRST_SEED + count + seed, 8, for_scoring=True) for seed in range(count)
    ]
    harsh = [replace(scene, variety=0.7) for scene in photos[: count // 2]]
    with TemporaryDirectory() as folder:
        met = [
            meets_targets("One photo", photos, Path(folder)),
            meets_targets("Eight lights", cabinet, Path(folder)),
        ]
        meets_targets("One harsh photo, with flecked films (no target)", harsh, Path(folder))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
