"""The friction page with 1,000,000 simulated texture values and 5,000 pendulum tests.

    python -m benchmarks.friction_speed [SHAPE] [--keep DIR]

It runs in one process, and gives processor time, so other work on the machine hardly counts.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks import map_data
from roadqa.cli.installation import setup_django

MEASUREMENTS, PENDULUM_TESTS = 1_000_000, 5000


def pendulum_sheet() -> pl.DataFrame:
    random = np.random.default_rng(1)
    stations_m = random.uniform(10, map_data.LONG_SITE_M - 1000, PENDULUM_TESTS).round(1)
    bpn20 = 55 + 3 * np.sin(stations_m / 400) + random.normal(0, 2, PENDULUM_TESTS)
    shared = {"Lane": "R1", "Wheel path": "right", "Date": map_data.day(10)}
    sheet = pl.DataFrame({"Chainage (m)": stations_m, "BPN20": bpn20.round(1)})
    return sheet.with_columns(pl.lit(it).alias(name) for name, it in shared.items())


def processor_ms(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


def measure(shape: str) -> None:
    from django.test import Client

    from roadqa.accounts.models import User
    from roadqa.projects.models import Project
    from roadqa.specimens.regression.layer import layer_study, predicted_layer

    if not Project.objects.exists():
        map_data.fill(shape, MEASUREMENTS)
        map_data.record(Project.objects.get(), User.objects.get(), pendulum_sheet())
    project, client = Project.objects.get(), Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get())
    client.get(f"/projects/{project.pk}/road/")

    def get(path: str) -> None:
        assert client.get(path).status_code == 200

    page, api = f"/projects/{project.pk}/friction/", f"/api/v1/projects/{project.pk}/"
    strip = f"{api}strip/?site=1&quantity=bpn20_predicted"
    for name, work in {
        "page, pairing afresh": lambda: get(page),
        "page, again": lambda: get(page),
        "page, by surface age": lambda: get(f"{page}?by=age"),
        "the fit, as each tile asks for it": lambda: predicted_layer(project),
        "the map's layers, afresh": lambda: get(f"{api}layers/"),
        "strip chart of predicted BPN, afresh": lambda: get(strip),
        "the same, again": lambda: get(strip),
        "the same, zoomed to 25 km": lambda: get(f"{strip}&from_m=37500&to_m=62500"),
        "CSV of the pairs": lambda: get(f"{api}friction/pairs.csv"),
    }.items():
        print(f"{name}: {processor_ms(work):.0f} ms")
    print(f"{layer_study(project).overall.n:,} pairs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "shape", nargs="?", default="dense_runs", choices=["dense_runs", "short_runs"]
    )
    parser.add_argument("--keep", type=Path, help="Keeps the installation here, to use again.")
    arguments = parser.parse_args()
    with TemporaryDirectory() as temporary:
        setup_django(arguments.keep or Path(temporary))
        measure(arguments.shape)


if __name__ == "__main__":
    main()
