"""Single-photo MTD against the truth, on path-traced scenes. Every figure is simulated.

    python -m benchmarks.photo_accuracy [--scenes DIR] [--model PATH]

No model has learnt from these scenes or their renderer. Missing ones are rendered first, as for
`photoset_accuracy`. The two baselines are given each scene's fellows to learn from, and the
regression is also fitted to the starter's kind of data.
"""

import argparse
import json
import sys
from pathlib import Path

import cv2
import numpy as np
from platformdirs import user_cache_path

from benchmarks.scenes.building import built
from benchmarks.scenes.catalogue import SCENES
from workers.contract import InputFile
from workers.learning.training import load_model
from workers.texture.mpd import segments_of_lines
from workers.texture.photo.grid import on_grid, relative_light
from workers.texture.photo.scaling import scaled_photo
from workers.texture.photo.simulation.specimens import simulated_specimen
from workers.texture.photo.spec import LEARNER, SPEC, PhotoSettings

LEAST_R = 0.92
GENERATED = 200
RIDGE = 1.0


def statistics_of(photo: np.ndarray) -> list[float]:
    """Contrast in four octaves, and the share of deep shadow."""
    light = relative_light(photo)
    blurs = [light, *(cv2.GaussianBlur(light, (0, 0), sigma) for sigma in (1, 2, 4, 8))]
    return [*np.log(np.diff(blurs, axis=0).std(axis=(1, 2))), (light < -1).mean()]


def regressed(known: np.ndarray, mtd_mm: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Ridge regression of log MTD."""
    mean, spread, logs = known.mean(axis=0), known.std(axis=0), np.log(mtd_mm)
    scaled = (known - mean) / spread
    slopes = np.linalg.solve(scaled.T @ scaled + RIDGE * np.eye(len(mean)), scaled.T @ logs)
    return np.exp(logs.mean() + (wanted - mean) / spread @ slopes)


def generated() -> tuple[np.ndarray, np.ndarray]:
    statistics, mtd_mm = [], []
    for seed in range(GENERATED):
        photo, heights_mm, mm_per_px, _ = simulated_specimen(seed, 100, 60, is_rough=True)
        statistics.append(statistics_of(on_grid(photo, mm_per_px)))
        depths_mm = segments_of_lines(heights_mm[::4].astype(float), mm_per_px, 6).depth_mm
        mtd_mm.append(PhotoSettings().mtd_mm(depths_mm.mean()))
    return np.array(statistics), np.array(mtd_mm)


def reported_r(label: str, found_mm: np.ndarray, true_mm: np.ndarray) -> float:
    errors_mm, r = found_mm - true_mm, np.corrcoef(found_mm, true_mm)[0, 1]
    print(
        f"{label:46}r {r:+.3f}  RMSE {np.sqrt(np.mean(errors_mm**2)):.3f} mm  "
        f"bias {errors_mm.mean():+.3f} mm  mean error {np.abs(errors_mm / true_mm).mean():.1%}"
    )
    return r


def report_baselines(files: list[InputFile], true_mm: np.ndarray) -> None:
    seen = np.array([statistics_of(scaled_photo(file, PhotoSettings()).pixels) for file in files])
    fellows = ~np.eye(len(files), dtype=bool)
    means_mm = np.array([true_mm[others].mean() for others in fellows])
    reported_r("The mean of the other scenes", means_mm, true_mm)
    by_fellows = [regressed(seen[each], true_mm[each], seen[~each])[0] for each in fellows]
    reported_r("Image statistics, fitted to the other scenes", np.array(by_fellows), true_mm)
    reported_r(
        "Image statistics, fitted to generated photos", regressed(*generated(), seen), true_mm
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=Path, default=user_cache_path("roadqa") / "scenes")
    parser.add_argument("--model", type=InputFile.at)
    given = parser.parse_args()
    model = load_model(LEARNER, given.model)
    folders = [built(scene, given.scenes) for scene in SCENES]
    files = [InputFile.at(folder / "view0.jpg") for folder in folders]
    true_mm = np.array([json.loads((f / "truth.json").read_text())["mtd_mm"] for f in folders])
    found_mm = np.array([SPEC.run([file], model=model).values["mtd_mm"] for file in files])
    print(f"{'Simulated scene':32}{'MTD':>6}{'found':>7}")
    for folder, true, found in zip(folders, true_mm, found_mm, strict=True):
        print(f"{folder.name:32}{true:6.2f}{found:7.2f}")
    r = reported_r(f"The network (r must reach {LEAST_R})", found_mm, true_mm)
    report_baselines(files, true_mm)
    sys.exit(0 if r >= LEAST_R else 1)


if __name__ == "__main__":
    main()
