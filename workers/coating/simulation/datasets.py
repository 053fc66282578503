"""Rendered trays as a data set, with every stone pixel labelled and every stone graded."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from workers.coating.figures import Classes, measure
from workers.coating.learning import spec
from workers.coating.simulation.render import render
from workers.coating.simulation.scene import Scene
from workers.coating.surface.closeup import overflowed
from workers.learning.dataset import Dataset, Example, Manifest


def simulated_dataset(folder: Path, scenes: Iterable[Scene], for_starter: bool = False) -> Dataset:
    """Grades follow from the true films by RoadQA's own cut-offs.

    `for_starter` adds masks that take in a rim of sheet, as outlines may, and some bare photos.
    """
    folder.mkdir(parents=True, exist_ok=True)
    examples = [_example(folder, scene, for_starter) for scene in scenes]
    manifest = Manifest(method="coating", name="Rendered trays", simulated=True, examples=examples)
    dataset = Dataset(folder, manifest)
    dataset.save_manifest()
    return dataset


def _example(folder: Path, scene: Scene, for_starter: bool) -> Example:
    name, rendering = f"tray-{scene.seed}-{scene.batch}-{scene.lights}", render(scene)
    frames = [path.name for path in rendering.save(folder, name)]
    files = dict(zip(spec.frame_roles(scene.lights), frames, strict=True))
    stones = rendering.stones.astype(np.uint16)
    maps: dict[str, np.ndarray] = {spec.LABELS_ROLE: rendering.classes, spec.STONES_ROLE: stones}
    if for_starter:
        maps |= _with_rim(rendering.classes, rim_px=scene.seed % 5 // 2)
    if for_starter and scene.seed % 7 < 2:
        # The same stones, so that the mask fits both.
        bare = render(replace(scene.bare(), batch=scene.batch))
        files[spec.BARE_ROLE] = bare.save(folder, f"{name}-bare")[0].name
    for role, image in maps.items():
        files[role] = f"{name}-{role}.png"
        Image.fromarray(image).save(folder / files[role], compress_level=1)
    graded = measure(stones, rendering.classes).stones
    return Example(
        name=name,
        group=f"tray {scene.seed}",
        files=files,
        sources=[f"rendered {name}"],
        tags={"aggregate": scene.aggregate, "background": scene.background},
        facts={spec.grade_fact(stone.id): stone.grade for stone in graded if stone.grade},
    )


def _with_rim(classes: Classes, rim_px: int) -> dict[str, np.ndarray]:
    mask = cv2.dilate(classes, np.ones((2 * rim_px + 1,) * 2, np.uint8)) > 0
    return {spec.MASK_ROLE: mask, spec.LABELS_ROLE: overflowed(classes) * mask}
