"""Judges 1,000 lots over 1,000,000 simulated measurements, reading included.

    python -m benchmarks.lot_speed [SHAPE] [MEASUREMENTS]

The shapes are those of map_data.py that lie on one site. It exits 1 if the target is missed.
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks import map_data
from roadqa.cli.installation import setup_django

LOTS, TARGET_S = 1000, 5.0
SHAPES = ("dense_runs", "short_runs", "point_tests")


def prepare(shape: str, count: int):
    from roadqa.acceptance.lots.cutting import cut_lots
    from roadqa.acceptance.models import Limit, Lot
    from roadqa.acceptance.specifications.versions import save_limit
    from roadqa.accounts.models import User
    from roadqa.projects.access import Access
    from roadqa.projects.models import Project
    from roadqa.projects.road import road_of

    project = Project.objects.get(pk=map_data.fill(shape, count)["project"])
    access, site = Access(User.objects.get(), project), project.sites.get()
    shared = {"quantity": "mtd_mm", "conversion": "astm", "least": 0.7, "mean_least": 0.9}
    by_length = {"averaging_m": 10, "valid_share_pct": 85, "pwl_lower": 0.8, "pwl_pct": 90}
    save_limit(access, Limit(name="Survey", method="survey_table", **shared, **by_length))
    if shape == "point_tests":
        save_limit(access, Limit(name="Spots", method="readings", tests_required=10, **shared))
    lanes = list(road_of(site).lanes.values())
    whole = Lot(site=site, from_m=0.0, to_m=map_data.LONG_SITE_M)
    cut_lots(access, whole, lanes, map_data.LONG_SITE_M * len(lanes) / LOTS)
    return project


def measure(project) -> bool:
    from roadqa.acceptance.lots.judging import judge

    started, started_cpu = time.perf_counter(), time.process_time()
    verdicts = judge(project.lots.all())
    seconds, cpu_s = time.perf_counter() - started, time.process_time() - started_cpu
    outcomes = dict(Counter(each.outcome.label for each in verdicts))
    print(f"{len(verdicts):,} lots over {project.measurements.current().count():,} measurements")
    print(f"judged in {seconds:.2f} s ({cpu_s:.2f} s of CPU; target {TARGET_S:g} s): {outcomes}")
    return seconds < TARGET_S


if __name__ == "__main__":
    shape = sys.argv[1] if len(sys.argv) > 1 else SHAPES[0]
    with tempfile.TemporaryDirectory() as folder:
        setup_django(Path(folder))
        sys.exit(not measure(prepare(shape, int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000)))
