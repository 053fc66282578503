"""MPD of a simulated 1 km profile against captif-slp, and peak memory on 20 km.

    python -m benchmarks.profile_speed [--peer-python PATH]

Both programs read the same file in a fresh process, and neither is timed while it imports.
With no --peer-python, captif-slp is installed from PyPI into a temporary environment, because
it needs an older NumPy than RoadQA does.
"""

import argparse
import json
import statistics
import subprocess
import sys
import venv
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy.ndimage import gaussian_filter1d

from benchmarks.measuring import analysed

SETTINGS = ["mode=continuous", "reporting_length_m=10"]
PEER = "captif-slp==0.22"
LEAST_RATIO, MOST_MEMORY_MB, MOST_DIFFERENCE_MM = 40, 1000, 0.005
CAPTIF_HEAD = (
    "Road Name\tCAPTIF\t\nRef Station\t0\t\nStart Pos (m)\t0\t\nEnd Pos (m)\t0\t\n"
    "Direction\tincreasing\t\nWheel Path\tLeft\t\nDate\t20/01/2025\t\nFile No.\t0\t\n"
    "Current Pos\t0.0\t\n*****DATA*****\t\t\nData Point No:\tDistance (mm)\tDepth (mm)\n"
)
# The two layouts that captif-slp reads, each with its usual spacing in millimetres.
FORMS = {"three columns": 0.5, "one column": 1.0}
PEER_SCRIPT = """
import json, sys, time
from captif_slp.slp import Reading
started = time.perf_counter()
table = Reading.from_file(
    sys.argv[1], target_sample_spacing_mm=float(sys.argv[2]), evaluation_length_m=10
).mpd()
print(json.dumps({"seconds": time.perf_counter() - started, "mpd_mm": list(table["mpd"])}))
"""


def simulated_blocks(length_m: int, spacing_mm: float, seed: int) -> Iterator[pl.DataFrame]:
    """Asphalt-like texture on a bouncing vehicle, with 2 % drop-outs."""
    random = np.random.default_rng(seed)
    size = round(100_000 / spacing_mm)
    for block in range(length_m // 100):
        numbers = np.arange(size) + block * size
        distance_mm = numbers * spacing_mm
        texture_mm = gaussian_filter1d(random.normal(size=size), 2 / spacing_mm)
        heights_mm = 0.6 * texture_mm / texture_mm.std() + 8 * np.sin(distance_mm / 1500)
        heights_mm[random.random(size) < 0.02] = np.nan
        yield pl.DataFrame({"no": numbers + 1.0, "distance": distance_mm, "height": heights_mm})


def write_profile(path: Path, form: str, length_m: int, seed: int = 0) -> Path:
    one_column = form == "one column"
    head = f"profile_name: simulated\nsample_spacing_mm: {FORMS[form]}\n"
    with path.open("wb") as stream:
        stream.write((head if one_column else CAPTIF_HEAD).encode())
        for block in simulated_blocks(length_m, FORMS[form], seed):
            table = block.select("height") if one_column else block
            text = table.write_csv(include_header=False, separator="\t", float_precision=3)
            stream.write(text.encode())
    return path


def install_peer(folder: Path) -> Path:
    venv.create(folder, with_pip=True)
    python = folder / "bin" / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", PEER], check=True)
    return python


def compare(folder: Path, form: str, peer_python: Path) -> bool:
    path = write_profile(folder / "1km.dat", form, 1000)
    command = [peer_python, "-W", "ignore", "-c", PEER_SCRIPT, path, str(FORMS[form])]
    peer = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    runs = [analysed("profile", path, settings=SETTINGS) for _ in range(5)]
    seconds = statistics.median(run["seconds"] for run in runs)
    pairs = zip(runs[0]["rows"], peer["mpd_mm"], strict=True)
    difference_mm = max(abs(row["mpd_mm"] - theirs) for row, theirs in pairs)
    print(
        f"1 km at {FORMS[form]} mm, {form}: captif-slp {peer['seconds']:.1f} s, RoadQA "
        f"{seconds:.3f} s (median of 5), {peer['seconds'] / seconds:.0f} times as fast; "
        f"largest difference in a 10 m MPD {difference_mm:.1e} mm"
    )
    return peer["seconds"] / seconds >= LEAST_RATIO and difference_mm <= MOST_DIFFERENCE_MM


def measure_memory(folder: Path) -> bool:
    path = write_profile(folder / "20km.dat", "three columns", 20_000)
    run = analysed("profile", path, settings=SETTINGS)
    print(
        f"20 km at 0.5 mm, {path.stat().st_size / 1e6:.0f} MB: {run['seconds']:.1f} s, "
        f"peak memory {run['peak_mb']:.0f} MB"
    )
    return run["peak_mb"] < MOST_MEMORY_MB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer-python", type=Path, help="a Python that has captif-slp")
    given = parser.parse_args().peer_python
    with TemporaryDirectory() as name:
        folder = Path(name)
        peer_python = given or install_peer(folder / "peer")
        met = [*(compare(folder, form, peer_python) for form in FORMS), measure_memory(folder)]
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
