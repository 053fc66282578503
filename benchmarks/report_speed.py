"""A test report of 50 pages or more, drafted and then issued through the HTTP API.

    python -m benchmarks.report_speed

It holds 32 simulated laser profiles of 50 m, with three charts each, and 16 scans with two. A time
runs from the request until the PDF has been downloaded, with the job run in this process.
"""

import io
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from roadqa.cli.installation import setup_django

PROFILES, SCANS, LEAST_PAGES, TARGET_S = 32, 16, 50, 5.0


def rough(seed: int, *shape: int) -> np.ndarray:
    from scipy.ndimage import gaussian_filter

    heights = gaussian_filter(np.random.default_rng(seed).normal(size=shape), 3)
    return 0.5 * heights / heights.std()


def as_csv(table: np.ndarray, header: str = "") -> bytes:
    stream = io.BytesIO()
    np.savetxt(stream, table, "%.3f", ",", header=header, comments="")
    return stream.getvalue()


def build_project() -> tuple[Any, Any]:
    from roadqa.accounts.models import Organisation, User
    from roadqa.results.submitting import submit
    from roadqa.uploads.store import store_upload
    from tests.fixtures.jobs import run_waiting_jobs
    from tests.fixtures.roads import straight_site

    organisation = Organisation.objects.create(name="Road agency", kind="agency")
    user = User.objects.create_user("manager@example.org", None, name="Manager")
    organisation.memberships.create(user=user, is_owner=True)
    project = organisation.projects.create(name="Ring road")
    straight_site(project)
    for number in range(PROFILES + SCANS):
        options: dict[str, Any] = {"method": "profile"}
        if number < PROFILES:
            table = np.column_stack([np.arange(50_000), rough(number, 50_000)])
            content = as_csv(table, "Distance (mm),Height (mm)")
        else:
            content = as_csv(rough(number, 220, 220))
            options = {"method": "scan", "settings": {"spacing_mm": 0.5, "unit": "mm"}}
        name = f"test-{number}.csv"
        details = {"site": "A1", "lane": "R1", "station_m": 40 * number, "direction": "increasing"}
        upload = store_upload(project, name, content, user)[0]
        submit(project, user, [(upload, name)], details=details, accept_proposals=True, **options)
    run_waiting_jobs()
    return project, user


def timed(label: str, api: Any, address: str, ask: Callable[[], Any]) -> tuple[int, bool]:
    from tests.fixtures.jobs import run_waiting_jobs

    start, cpu_start = time.perf_counter(), time.process_time()
    pk = ask().json()["id"]
    run_waiting_jobs()
    pdf = api.get(f"{address}{pk}/pdf/").getvalue()
    seconds, cpu_s = time.perf_counter() - start, time.process_time() - cpu_start
    report = api.get(f"{address}{pk}/").json()
    pages, is_right = report["page_count"], bool(report["reference"]) == (label == "Issue")
    print(
        f"{label}: {pages} pages, {len(pdf) / 1e6:.1f} MB, {seconds:.2f} s ({cpu_s:.2f} s of CPU)"
    )
    return pk, is_right and pages >= LEAST_PAGES and seconds < TARGET_S


def measure(project: Any, user: Any) -> bool:
    from django.test.utils import setup_test_environment

    import roadqa.acceptance.reports.making  # noqa: F401
    from tests.fixtures.people import api_as

    setup_test_environment()
    api, address = api_as(user), f"/api/v1/projects/{project.pk}/reports/"
    api.get(address)
    wanted = {"kind": "test", "tests": list(project.tests.values_list("pk", flat=True))}
    pk, is_drafted = timed("Draft", api, address, lambda: api.post(address, wanted, format="json"))
    _, is_issued = timed("Issue", api, address, lambda: api.post(f"{address}{pk}/issue/"))
    return is_drafted and is_issued


def main() -> int:
    with TemporaryDirectory() as folder:
        setup_django(Path(folder))
        return 0 if measure(*build_project()) else 1


if __name__ == "__main__":
    sys.exit(main())
