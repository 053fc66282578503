"""Search and the matrix on 500,000 pooled records, and an import of 100,000 rows, through HTTP.

    python -m benchmarks.interlab_speed

The records are simulated. No answer is cached, and each request has other filters. The first
request, which reads the pool into the web process's memory, is timed apart.
"""

import random
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from roadqa.cli.installation import setup_django
from tests.fixtures.server import Server

RECORDS, LABORATORIES, IMPORTED_ROWS, REQUESTS = 500_000, 50, 100_000, 40
TARGET_MS, IMPORT_TARGET_S = 200, 20
NAMES = {
    "aggregate": [f"Rock {number}" for number in range(25)],
    "source": [f"Quarry {number}" for number in range(400)],
    "binder": [f"Binder {number}" for number in range(12)],
    "additive": ["", "", "", "Amine", "Silane", "Lime"],
    "procedure": ["Rolling bottle (EN 12697-11)"] * 3 + ["Boiling water (ASTM D3625)"],
}
rng = random.Random(0)


def fill() -> tuple[int, str]:
    from django.db import transaction

    from roadqa.accounts.models import Organisation, User
    from roadqa.accounts.tokens import issue_token
    from roadqa.interlab.lists import term_ids
    from roadqa.interlab.membership import admit
    from roadqa.interlab.models import Consortium, Record
    from roadqa.results.bulk import insert_rows

    with transaction.atomic():
        consortium = Consortium.objects.create(name="Benchmark")
        ids = {kind: term_ids(consortium, kind, names) for kind, names in NAMES.items()}
        terms = {kind: [ids[kind][name] for name in names] for kind, names in NAMES.items()}
        for number in range(LABORATORIES):
            laboratory = Organisation.objects.create(name=f"Laboratory {number}")
            contribution = admit(consortium, laboratory).contributions.create(state="shared")
            columns = _columns(terms, contribution.pk, RECORDS // LABORATORIES)
            insert_rows(Record, list(columns), zip(*columns.values(), strict=True))
        user = User.objects.create_user("owner@example.org", None, name="Owner")
        laboratory.memberships.create(user=user, is_owner=True)
        laboratory.projects.create(name="Adhesion")
    return consortium.pk, issue_token(user, "Benchmark")


def _columns(terms: dict[str, list[Any]], contribution_id: int, count: int) -> dict[str, Any]:
    varied: dict[str, Any] = {"year": range(2000, 2026), "coverage_pct": range(0, 101, 5)}
    varied |= {"conditioning_h": [6, 24, 24], **terms}
    same = {"contribution": contribution_id, "scale": "en_12697_11", "method": "visual"}
    same |= {"basis": "measured", "withdrawn": "", "model_version": "", "credited_to": ""}
    same |= {"has_images": False, "has_labels": False}
    columns = {name: rng.choices(choices, k=count) for name, choices in varied.items()}
    columns["uid"] = columns["key"] = [rng.randbytes(16).hex() for _ in range(count)]
    columns["additive_pct"] = [additive and 0.3 for additive in columns["additive"]]
    return columns | {name: [value] * count for name, value in same.items()}


def filters() -> Iterator[dict[str, Any]]:
    """A quarter of them leave nearly every record, which is the slowest case."""
    for number in range(REQUESTS):
        kinds: list[dict[str, Any]] = [
            {},
            {"q": f"quarry {rng.randrange(40)}"},
            {"aggregate": rng.choice(NAMES["aggregate"])},
            {"binder": rng.choice(NAMES["binder"]), "year_to": rng.randrange(2005, 2026)},
        ]
        yield {"year_from": 1960 + number} | kinds[number % 4]


def table() -> bytes:
    lines = ["Aggregate,Source,Binder,Additive,Procedure,Time (h),Date,Sample,Coverage (%)"]
    for number in range(IMPORTED_ROWS):
        date = f"{rng.randrange(2000, 2026)}-{rng.randrange(1, 13):02}-{rng.randrange(1, 29):02}"
        names = ",".join(map(rng.choice, NAMES.values()))
        lines.append(f"{names},24,{date},S{number},{rng.uniform(0, 100):.1f}")
    return "\n".join(lines).encode()


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def measure(api: Any) -> bool:
    def ask(address: str, query: dict[str, Any] | None = None) -> Any:
        return api.get(address, params=query).raise_for_status().json()

    def import_and_share(content: bytes) -> None:
        sent = api.post("imports/", files={"file": ("results.csv", content)}).raise_for_status()
        own = f"contributions/{sent.json()['id']}/"
        while ask(own)["state"] == "preparing":
            time.sleep(0.25)
        ask(f"{own}records/")
        api.post(f"{own}share/").raise_for_status()
        assert ask("records/")["count"] == RECORDS + IMPORTED_ROWS

    print(f"First request: {seconds(ask, 'records/'):.1f} s")
    p95s_ms = []
    for address in ("records/", "matrix/"):
        times_ms = [1000 * seconds(ask, address, query) for query in filters()]
        median, p95 = np.percentile(times_ms, [50, 95])
        print(f"{address:9} median {median:.0f} ms, p95 {p95:.0f} ms (target {TARGET_MS})")
        p95s_ms.append(p95)
    import_s = seconds(import_and_share, table())
    print(f"Upload, preview, share and first search: {import_s:.1f} s (target {IMPORT_TARGET_S})")
    return max(p95s_ms) < TARGET_MS and import_s < IMPORT_TARGET_S


def main() -> None:
    with TemporaryDirectory() as folder, Server(Path(folder)) as server:
        setup_django(server.data_dir)
        consortium_id, token = fill()
        api = server.api(token)
        api.base_url = f"{server.url}/api/v1/interlab/{consortium_id}/"
        is_met = measure(api)
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
