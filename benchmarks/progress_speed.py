"""Progress for 100 km, 4 lanes and 200 confirmed surveys, through the HTTP API.

    python -m benchmarks.progress_speed

Progress is never cached, and each request asks for another date. The simulated project also has
2,000 paving records, 320 plan rows, 20 bridges and a thicker binder on 10 stretches.
"""

import datetime as dt
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from roadqa.cli.installation import setup_django

LENGTH_M, SURVEYS_A_LANE, TARGET_MS, REPEATS = 100_000, 50, 300, 9
METRES_A_DAY, DAYS_BETWEEN_LAYERS, DAYS_BETWEEN_SURVEYS = 800, 10, 3
START = dt.date(2025, 1, 6)


def day(number: int) -> dt.date:
    return START + dt.timedelta(days=number)


def front_m(level: int, number: int) -> float:
    return min(max(METRES_A_DAY * (number - DAYS_BETWEEN_LAYERS * level), 0), LENGTH_M)


def build_site() -> tuple[Any, Any, list[Any]]:
    from roadqa.accounts.models import Organisation, User
    from roadqa.projects.models import LayerSection
    from roadqa.projects.sites import create_site
    from roadqa.surveys import stacks
    from roadqa.workspace.roads.lanes import lanes_of
    from roadqa.workspace.roads.layouts import Layout, apply_layout
    from workers.geometry.stations import Stationing

    organisation = Organisation.objects.create(name="Road agency", kind="agency")
    user = User.objects.create_user("manager@example.org", None, name="Manager")
    organisation.memberships.create(user=user, is_owner=True)
    site = create_site(organisation.projects.create(name="Motorway"), "M1", Stationing(LENGTH_M))
    apply_layout(site, user, Layout("dual", lanes=2))
    stacks.start_stack(site, "flexible")
    layers = list(site.layers.all())
    for at_m in range(2130, LENGTH_M, 5000):
        gaps = [LayerSection(layer=layer) for layer in layers[:2]]
        stacks.save_sections(site, gaps, from_m=at_m, to_m=at_m + 60, is_gap=True)
    for at_m in range(4010, LENGTH_M, 10_000):
        thicker = [LayerSection(layer=layers[2])]
        stacks.save_sections(site, thicker, from_m=at_m, to_m=at_m + 900, thickness_mm=80)
    return site, user, list(lanes_of(site))


def add_paving(site: Any, user: Any, lanes: list[Any]) -> None:
    from roadqa.surveys import paving, planning

    records, items = [], []
    for level, layer in enumerate(site.layers.all()):
        first = DAYS_BETWEEN_LAYERS * level
        for number in range(first, first + LENGTH_M // METRES_A_DAY):
            span = front_m(level, number), front_m(level, number + 1)
            tonnes = METRES_A_DAY * 14 * layer.thickness_mm * layer.density_t_m3 / 1000
            records += paving.drafts_of(layer, lanes, *span, date=day(number + 1), tonnes=tonnes)
        for part in range(20):
            dates = day(first + 6 * part), day(first + 6 * part + 5)
            items += planning.drafts_of(layer, lanes, 5000 * part, 5000 * (part + 1), *dates)
    paving.add_records(site.project, user, records)
    planning.change_plan(site.project, user, items)


def add_surveys(site: Any, user: Any, lanes: list[Any]) -> None:
    """Each covers the whole lane, and misplaces every joint by a few metres."""
    from roadqa.surveys.confirming import Extent, Step, record_survey_extents

    layers = list(site.layers.all())
    for lane in lanes:
        for count in range(1, SURVEYS_A_LANE + 1):
            number = count * DAYS_BETWEEN_SURVEYS
            fronts_m = [front_m(level, number) * (1 + count % 7 * 1e-5) for level in range(4)]
            ends_m = zip([*fronts_m, 0], [LENGTH_M, *fronts_m], [None, *layers], strict=True)
            steps = [Step(at_m, it.thickness_mm) for at_m, it in zip(fronts_m, layers, strict=True)]
            test = site.project.tests.create(method="survey", shape="run", tested_on=day(number))
            extents = [Extent(*each) for each in ends_m]
            record_survey_extents(test, lane, day(number), extents, steps, user)


def measure(site: Any, user: Any) -> bool:
    from django.test import Client

    from roadqa.accounts.tokens import issue_token

    headers = {"Host": "localhost", "Authorization": f"Bearer {issue_token(user, 'Benchmark')}"}
    client, api, medians_ms = Client(headers=headers), f"/api/v1/projects/{site.project_id}/", []
    client.get(f"{api}plan/calendar/")
    for address in ("progress/", "progress/history/", "progress/checks/"):
        wall_ms, processor_ms = [], []
        for repeat in range(REPEATS):
            started = time.perf_counter(), time.process_time()
            response = client.get(api + address, {"on": str(day(150 - repeat))})
            wall_ms.append(1000 * (time.perf_counter() - started[0]))
            processor_ms.append(1000 * (time.process_time() - started[1]))
            assert response.status_code == 200
        medians_ms.append(statistics.median(wall_ms))
        print(
            f"{address:20} median {medians_ms[-1]:5.0f} ms, slowest {max(wall_ms):5.0f} ms, "
            f"processor {statistics.median(processor_ms):5.0f} ms (target {TARGET_MS} ms)"
        )
    return max(medians_ms) < TARGET_MS


def main() -> int:
    with TemporaryDirectory() as folder:
        setup_django(Path(folder))
        site, user, lanes = build_site()
        add_paving(site, user, lanes)
        add_surveys(site, user, lanes)
        return 0 if measure(site, user) else 1


if __name__ == "__main__":
    sys.exit(main())
