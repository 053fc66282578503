"""Photoset MPD against the truth, on path-traced scenes. Every figure is simulated.

    python -m benchmarks.photoset_accuracy [--scenes DIR]

Scenes missing from DIR are rendered first, which takes about 15 minutes of one core and needs
`pip install mitsuba` and LLVM (Debian's libllvm19, named in DRJIT_LIBLLVM_PATH).
"""

import argparse
import io
import json
import sys
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from platformdirs import user_cache_path

from benchmarks.scenes.building import built
from benchmarks.scenes.catalogue import SCENES, Scene
from workers.contract import InputFile
from workers.refusals import Refusal
from workers.texture.photoset.spec import SPEC

# Each is a share of the true MPD and a depth in mm, whichever is larger.
MEAN_LIMIT, WORST_LIMIT = (0.05, 0.05), (0.10, 0.1)
FEWEST_MEASURED = 12


@dataclass(frozen=True)
class Score:
    scene: Scene
    true_mm: float
    error_mm: float

    def share_of(self, limit: tuple[float, float]) -> float:
        return abs(self.error_mm) / max(limit[0] * self.true_mm, limit[1])


def scored(scene: Scene, folder: Path) -> Score | None:
    truth = json.loads((folder / "truth.json").read_text())
    lead = f"{scene.name:30}{'aside' if scene.kept_aside else '':6}{truth['mpd_mm']:6.3f}"
    try:
        outcome = SPEC.run([InputFile.at(path) for path in sorted(folder.glob("view*.jpg"))])
    except Refusal as refusal:
        print(f"{lead}  refused: {refusal.code}")
        return None
    values, error_mm = outcome.values, outcome.values["mpd_mm"] - truth["mpd_mm"]
    print(
        f"{lead}{error_mm:+8.3f}{error_mm / truth['mpd_mm']:+8.1%}{values['matched_pct']:8.0f}"
        f"{values['height_uncertainty_mm']:8.3f}{height_error_mm(outcome, folder):8.3f}"
        f"{values['f8'] - truth['f8']:+8.2f}"
        f"{values.get('mtd_volume_mm', np.nan) - truth.get('mtd_volume_mm', np.nan):+8.2f}"
    )
    return Score(scene, truth["mpd_mm"], error_mm)


def height_error_mm(outcome, folder: Path) -> float:
    """RMS over 1 mm squares, less any plane."""
    found_mm = np.load(io.BytesIO(outcome.artefacts["pair.npz"]()))["heights_mm"]
    found_mm, true_mm = (
        cv2.resize(heights_mm, (132, 92), interpolation=cv2.INTER_AREA)
        for heights_mm in (found_mm, np.load(folder / "heights_mm.npy"))
    )
    errors_mm = (found_mm - true_mm).ravel()
    plane = np.column_stack([*np.indices(true_mm.shape).reshape(2, -1), np.ones(true_mm.size)])
    return float(np.std(errors_mm - plane @ np.linalg.lstsq(plane, errors_mm)[0]))


def meets_limits(label: str, scores: list[Score]) -> bool:
    errors_mm = np.abs([score.error_mm for score in scores])
    shares = errors_mm / [score.true_mm for score in scores]
    mean = np.mean([score.share_of(MEAN_LIMIT) for score in scores])
    worst = max(score.share_of(WORST_LIMIT) for score in scores)
    print(
        f"{label}, {len(scores)} scenes: mean error {errors_mm.mean():.3f} mm, {shares.mean():.1%} "
        f"({mean:.2f} of its limit); worst {errors_mm.max():.3f} mm, {shares.max():.1%} "
        f"({worst:.2f} of its limit)"
    )
    return bool(mean <= 1 and worst <= 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=Path, default=user_cache_path("roadqa") / "scenes")
    root = parser.parse_args().scenes
    headings = ("error", "", "matched", "stated", "height", "f8", "volume")
    print(f"{'Simulated scene':36}{'MPD':>6}" + "".join(f"{word:>8}" for word in headings))
    scores = [score for scene in SCENES if (score := scored(scene, built(scene, root)))]
    met = [
        meets_limits("Used in development", [s for s in scores if not s.scene.kept_aside]),
        meets_limits("Kept aside", [s for s in scores if s.scene.kept_aside]),
        meets_limits("All", scores),
    ]
    sys.exit(0 if all(met) and len(scores) >= FEWEST_MEASURED else 1)


if __name__ == "__main__":
    main()
