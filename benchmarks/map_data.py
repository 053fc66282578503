"""Simulated road networks and surveys, written into an installation through the real pipeline.

    python -m benchmarks.map_data SHAPE MEASUREMENTS

It fills the installation that ROADQA_DATA names, and prints what map_speed.py needs as JSON.
The shape `network` is loaded in bulk instead, which needs PostgreSQL: see map_loading.py.
"""

import datetime
import json
import resource
import sys
import time
from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from roadqa.cli.installation import setup_django

LONG_SITE_M, SHORT_SITE_M, SHORT_SITES = 100_000, 2000, 500
PATHS = [(lane, path) for lane in ("L1", "R1") for path in ("left", "right")]
MOST_POINT_TESTS = 50_000
NETWORK, NETWORK_SITE_M, YEARS = "network", 20_000, 5
RANDOM = np.random.default_rng(0)


def winding_line(length_m: float, spread_degrees: float) -> np.ndarray:
    """A vertex every 5 m, as a design's curves give."""
    along_m = np.arange(0, length_m + 20, 5.0)
    heading = RANDOM.uniform(0, 6.28) + np.sin(along_m / 700) + 0.8 * np.sin(along_m / 9000)
    lon, lat = RANDOM.uniform(0, spread_degrees, 2)
    east, north = np.cumsum(5 * np.sin(heading)), np.cumsum(5 * np.cos(heading))
    return np.column_stack([10 + lon + east / 71_000, 50 + lat + north / 111_000])


def day(number: int) -> datetime.date:
    return datetime.date(2025, 1, 1) + datetime.timedelta(int(number))


def one_pass(site: int, number: int, start_m: float, step_m: float, count: int) -> pl.DataFrame:
    ends_m = (start_m + step_m * np.arange(count + 1)).round(2)
    depths = 1 + 0.3 * np.sin(ends_m[1:] / 400) + RANDOM.normal(0, 0.08, count)
    lane, path = PATHS[number % len(PATHS)]
    shared = {"Road": f"Road {site}", "Lane": lane, "Wheel path": path, "Date": day(number // 4)}
    columns = {"From (m)": ends_m[:-1], "To (m)": ends_m[1:], "MPD (mm)": depths.round(3)}
    return pl.DataFrame(columns).with_columns(pl.lit(it).alias(n) for n, it in shared.items())


def dense_runs(count: int) -> Iterator[pl.DataFrame]:
    """100 passes of 10 m lengths over one site, none lined up with another."""
    yield pl.concat(one_pass(0, n, RANDOM.uniform(0, 9), 10, count // 100) for n in range(100))


def short_runs(count: int) -> Iterator[pl.DataFrame]:
    """2 km runs of 10 m lengths, anywhere on one site."""
    starts_m = RANDOM.uniform(0, LONG_SITE_M - 2000, count // 200)
    yield pl.concat(one_pass(0, n, start_m, 10, 200) for n, start_m in enumerate(starts_m))


def many_sites(count: int) -> Iterator[pl.DataFrame]:
    """Four wheel paths on each of 500 sites."""
    each = count // (4 * SHORT_SITES)
    places = [(site, number) for site in range(SHORT_SITES) for number in range(4)]
    yield pl.concat(one_pass(*place, 0, SHORT_SITE_M / each, each) for place in places)


def one_survey(count: int) -> Iterator[pl.DataFrame]:
    """A single test of 0.1 m lengths."""
    yield one_pass(0, 0, 0, 0.1, count)


def point_tests(count: int) -> Iterator[pl.DataFrame]:
    """Point tests in no order, with runs of the same quantity making up the number."""
    tests = min(count // 20, MOST_POINT_TESTS)
    yield pl.DataFrame(
        {
            "Chainage": RANDOM.uniform(0, LONG_SITE_M, tests).round(1),
            "Offset (m)": RANDOM.uniform(-3.4, 3.4, tests).round(2),
            "Date": [day(number) for number in RANDOM.integers(0, 365, tests)],
            "MPD (mm)": RANDOM.uniform(0.6, 1.6, tests).round(2),
        }
    )
    yield from dense_runs(count - tests)


SHAPES: dict[str, Callable[[int], Iterator[pl.DataFrame]]] = {
    each.__name__: each for each in (dense_runs, short_runs, many_sites, one_survey, point_tests)
}


def fill(shape: str, count: int) -> dict[str, object]:
    from roadqa.accounts.models import Membership, Organisation, User
    from roadqa.accounts.tokens import issue_token
    from roadqa.projects.models import Project

    agency = Organisation.objects.create(name="Road agency", kind="agency")
    user = User.objects.create_user("manager@example.org", None, name="Manager")
    Membership.objects.create(organisation=agency, user=user, is_owner=True)
    project = Project.objects.create(organisation=agency, name=shape)
    seconds = (load_network if shape == NETWORK else record_shape)(project, user, count)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return {
        "project": project.pk,
        "token": issue_token(user, "benchmark"),
        "count": project.measurements.current().count(),
        "record_s": seconds,
        "record_mb": peak_mb,
        "move_s": move(project, user),
    }


def record_shape(project, user, count: int) -> float:
    many = project.name == "many_sites"
    add_sites(project, [SHORT_SITE_M] * SHORT_SITES if many else [LONG_SITE_M], 0.4)
    return sum(record(project, user, table) for table in SHAPES[project.name](count))


def load_network(project, user, count: int) -> float:
    """Four wheel paths of roads 20 km long, in 10 m lengths, once a year for five years."""
    from benchmarks.map_loading import load_copies

    started, each = time.perf_counter(), NETWORK_SITE_M // 10
    sites = max(count // (each * len(PATHS) * YEARS), 1)
    add_sites(project, [NETWORK_SITE_M] * sites, 1.0)
    first_survey = [one_pass(0, number, 0, 10, each) for number in range(len(PATHS))]
    record(project, user, pl.concat(first_survey))
    surveys = [
        (site, day(365 * year + number * 180 // sites))
        for year in range(YEARS)
        for number, site in enumerate(project.sites.all())
    ]
    load_copies(project, surveys[1:], RANDOM)
    return time.perf_counter() - started


def add_sites(project, lengths_m: list[int], spread_degrees: float) -> None:
    from roadqa.projects.sites import create_site
    from workers.geometry.centreline import Centreline
    from workers.geometry.stations import Stationing

    for number, length_m in enumerate(lengths_m):
        line = Centreline.from_lonlat(winding_line(length_m, spread_degrees))
        create_site(project, f"Road {number}", Stationing(line.length_m), line)


def record(project, user, table: pl.DataFrame) -> float:
    from roadqa.jobs.models import Job
    from roadqa.jobs.running import run_job
    from roadqa.results.submitting import submit
    from roadqa.uploads.store import store_upload

    upload, _ = store_upload(project, "survey.csv", table.write_csv().encode(), user)
    started = time.perf_counter()
    submit(project, user, [(upload, "survey.csv")], accept_proposals=True)
    while job := Job.objects.filter(state=Job.State.QUEUED).first():
        run_job(job.pk, "benchmark")
    return time.perf_counter() - started


def move(project, user) -> float:
    """The time to put the newest test in the middle of its lane."""
    from roadqa.results.editing import move_tests

    started = time.perf_counter()
    move_tests(project, project.tests.all()[:1], user, wheel_path="centre")
    return time.perf_counter() - started


if __name__ == "__main__":
    setup_django(None)
    print(json.dumps(fill(sys.argv[1], int(sys.argv[2]))))
