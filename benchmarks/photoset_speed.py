"""Five simulated 12 MP photos to MTD: time and peak memory, in a fresh process.

    python -m benchmarks.photoset_speed

The photos are ray-cast, with as much grain as makes their files the size of a phone's.
"""

import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measuring import analysed, apart
from tests.workers.texture.photoset import sets, shooting

MOST_SECONDS, MOST_MEMORY_MB = 3, 1500
AMPLITUDE_MM = 2.5
RUNS = 3


def write_photos(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for number, shot in enumerate(shooting.hand_held(shooting.Lens(4032), rng)):
        photo = sets.photograph(shot, rng, AMPLITUDE_MM, sheet_mm=_above_the_waves).convert("RGB")
        photo.save(folder / f"{number}.jpg", quality=95)
        photo.save(folder / f"{number}.heic", quality=45, enc_params={"preset": "ultrafast"})


def _above_the_waves(x_mm, y_mm):
    return AMPLITUDE_MM + sets.curled_mm(x_mm, y_mm)


def measured(paths: list[Path]) -> tuple[float, float, float]:
    """Seconds as `roadqa analyse` counts them, peak memory in MB, and MPD."""
    result = analysed("photoset", *paths)
    return result["seconds"], result["peak_mb"], result["values"]["mpd_mm"]


def meets_limits(paths: list[Path]) -> bool:
    seconds, memory_mb, mpd_mm = zip(*(measured(paths) for _ in range(RUNS)), strict=True)
    size_mb = statistics.mean(path.stat().st_size for path in paths) / 1e6
    print(
        f"{len(paths)} {paths[0].suffix} of {size_mb:.1f} MB: {statistics.median(seconds):.2f} s "
        f"(limit {MOST_SECONDS}), {max(memory_mb):.0f} MB (limit {MOST_MEMORY_MB}), "
        f"MPD {mpd_mm[0]:.3f} mm (true {AMPLITUDE_MM})"
    )
    return statistics.median(seconds) < MOST_SECONDS and max(memory_mb) < MOST_MEMORY_MB


def main() -> None:
    with TemporaryDirectory() as name:
        # In a process of its own, since a child's peak memory starts from its parent's.
        apart(write_photos, Path(name))
        met = [meets_limits(sorted(Path(name).glob(kind))) for kind in ("*.jpg", "*.heic")]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
