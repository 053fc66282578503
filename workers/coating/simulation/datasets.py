"""Rendered trays as a data set, with every stone pixel labelled and every stone graded."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from workers.coating.figures import measure
from workers.coating.learning import spec
from workers.coating.simulation.render import render
from workers.coating.simulation.scene import Scene
from workers.learning.dataset import Dataset, Example, Manifest


def simulated_dataset(folder: Path, scenes: Iterable[Scene], with_masks: bool = False) -> Dataset:
    """Grades follow from the true films by RoadQA's own cut-offs."""
    folder.mkdir(parents=True, exist_ok=True)
    examples = [_example(folder, scene, with_masks) for scene in scenes]
    manifest = Manifest(method="coating", name="Rendered trays", simulated=True, examples=examples)
    dataset = Dataset(folder, manifest)
    dataset.save_manifest()
    return dataset


def _example(folder: Path, scene: Scene, with_mask: bool) -> Example:
    name, rendering = f"tray-{scene.seed}-{scene.batch}-{scene.lights}", render(scene)
    frames = [path.name for path in rendering.save(folder, name)]
    files = dict(zip(spec.frame_roles(scene.lights), frames, strict=True))
    stones = rendering.stones.astype(np.uint16)
    maps = {spec.LABELS_ROLE: rendering.classes, spec.STONES_ROLE: stones}
    for role, image in (maps | ({spec.MASK_ROLE: stones > 0} if with_mask else {})).items():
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
