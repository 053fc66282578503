"""Tiles, strip chart, layers, table and exports over HTTP, with millions of simulated measurements.

    python -m benchmarks.map_speed [SHAPE...] [--measurements N] [--database URL] [--keep DIR]

Each shape of data (see map_data.py) goes through the real pipeline into an installation of its
own, on SQLite, which a real `roadqa serve` then serves. Requests go one at a time, to places that
hold data, and their times include compression and transfer. The first request after a start loads
the roads, and is reported apart. With ROADQA_TEST_DATABASE_URL, PostgreSQL is used instead.

    python -m benchmarks.map_speed network --measurements 10000000 --database URL --keep DIR

The shape `network` is loaded in bulk, into PostgreSQL only. `--database` names an empty database,
which is left filled. With the same `--keep`, the next run only takes the times.
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np

from benchmarks.map_data import NETWORK, SHAPES
from tests.fixtures.server import Server, services

TARGET_MS = 100
ZOOMS = range(4, 21)
PLACES = 10
QUANTITY = {"quantity": "mpd_mm"}
ORDERINGS = ("id", "-value", "station", "test_name", "-date")
Request = tuple[str, dict[str, object]]


def filled(server: Server, shape: str, count: int) -> dict:
    facts = server.data_dir.parent / "filled.json"
    if not facts.exists():
        command = [sys.executable, "-m", "benchmarks.map_data", shape, str(count)]
        facts.write_bytes(subprocess.check_output(command, env=server.environment))
    return json.loads(facts.read_text())


def filters(place: dict) -> list[dict]:
    dated = {"date_from": "2025-01-01", "date_to": place["date"], "method": place["method"]}
    return [QUANTITY, QUANTITY | {"lane": place["lane"]}, QUANTITY | dated]


def tiles(places: list[dict], zoom: int) -> Iterator[Request]:
    for place in places:
        x = (place["lon"] / 360 + 0.5) * 2**zoom
        y = (0.5 - math.asinh(math.tan(math.radians(place["lat"]))) / math.tau) * 2**zoom
        yield from ((f"tiles/{zoom}/{int(x)}/{int(y)}.mvt", chosen) for chosen in filters(place))


def strips(places: list[dict], span_m: float) -> Iterator[Request]:
    for place in places:
        ends = {"from_m": place["from_m"] - span_m / 2, "to_m": place["from_m"] + span_m / 2}
        view = {"site": place["site"], "bins": 1000, **ends}
        yield from (("strip/", view | chosen) for chosen in filters(place))


def is_drawn(path: str) -> bool:
    return path.startswith(("tiles/", "strip/"))


def times_ms(client: httpx.Client, requests: Iterable[Request]) -> list[float]:
    times = []
    for path, query in requests:
        started = time.perf_counter()
        # A query that no other request has, so that the server has no answer ready.
        response = client.get(
            path, params=query | {"n": time.time_ns()} if is_drawn(path) else query
        )
        times.append(1000 * (time.perf_counter() - started))
        assert response.status_code == 200, (path, query, response.status_code)
    return times


def report(name: str, groups: dict[object, list[float]]) -> float:
    """Returns the 95th percentile of the slowest group."""
    every = [each for times in groups.values() for each in times]
    p95 = {group: float(np.percentile(times, 95)) for group, times in groups.items()}
    print(f"  {name}: median {np.median(every):.0f} ms, p95 {np.percentile(every, 95):.0f} ms")
    print("    p95 of each:", ", ".join(f"{group}: {ms:.0f}" for group, ms in p95.items()))
    return max(p95.values())


def export(client: httpx.Client, server: Server, path: str) -> None:
    web = server.child("roadqa.web.process")
    before = peak = web.memory_info().rss
    started, size = time.perf_counter(), 0
    with client.stream("GET", path, headers={"Accept-Encoding": "identity"}) as response:
        for part in response.iter_bytes(2**20):
            size, peak = size + len(part), max(peak, web.memory_info().rss)
    took = f"{size / 1e6:.0f} MB in {time.perf_counter() - started:.1f} s"
    print(f"  {path}: {took}, with {(peak - before) / 1e6:.0f} MB more memory")


def some_places(client: httpx.Client, count: int) -> list[dict]:
    pages = random.Random(0).sample(range(1, count), PLACES - 1)
    queries = [{"page_size": 1, "page": page} for page in (1, *pages)]
    return [client.get("measurements/", params=query).json()["results"][0] for query in queries]


def other_requests(places: list[dict]) -> dict[str, list[Request]]:
    items = "ogc/collections/measurement_lines/items"
    boxes = [f"{it['lon']},{it['lat']},{it['lon'] + 0.01},{it['lat'] + 0.01}" for it in places]
    return {
        "rough roads": [("map/roads/", {"rough": True})] * 20,
        "collections": [("ogc/collections", {})] * 20,
        "first 1,000 items": [(items, {})] * 10,
        "deep items": [(items, {"after": f"{it['test']}-{it['id']}"}) for it in places],
        "items in a box": [(items, {"bbox": box}) for box in boxes],
    }


def measure(server: Server, facts: dict, with_exports: bool) -> float:
    client = server.api(facts["token"])
    client.base_url = client.base_url.join(f"projects/{facts['project']}/")
    first = times_ms(client, [("layers/", {}), ("tiles/0/0/0.mvt", QUANTITY)])
    print(f"  first layers {first[0]:.0f} ms, first tile {first[1]:.0f} ms")
    places = some_places(client, facts["count"])
    spans_m = (200_000, 30_000, 10_000, 3000, 1000, 100)
    slowest = max(
        report("tiles by zoom", {z: times_ms(client, tiles(places, z)) for z in ZOOMS}),
        report("strip by span (m)", {m: times_ms(client, strips(places, m)) for m in spans_m}),
    )
    report("layers", {"all": times_ms(client, [("layers/", {})] * 20)})
    pages = {by: [("measurements/", {"ordering": by})] * 3 for by in ORDERINGS}
    report("table by order", {by: times_ms(client, requests) for by, requests in pages.items()})
    others = other_requests(places)
    report("roads and OGC API", {name: times_ms(client, it) for name, it in others.items()})
    for path in ("measurements.csv", "measurements.geojson") if with_exports else ():
        export(client, server, path)
    return slowest


def run(folder: Path, shape: str, count: int, database: str | None) -> float:
    folder.mkdir(parents=True, exist_ok=True)
    with nullcontext({"DATABASE_URL": database}) if database else services() as environment:
        server = Server(folder, **environment)
        facts = filled(server, shape, count)
        print(
            f"{shape}: {facts['count']:,} measurements stored in {facts['record_s']:.0f} s and "
            f"{facts['record_mb']:.0f} MB; one test moved in {facts['move_s']:.2f} s"
        )
        try:
            return measure(server.start(), facts, with_exports=shape == "dense_runs")
        finally:
            server.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join([*SHAPES, NETWORK]))
    parser.add_argument("--measurements", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="Keeps installations here, to use again.")
    parser.add_argument("--database", metavar="URL", help="A PostgreSQL database, for one shape.")
    arguments = parser.parse_args()
    if arguments.database and len(arguments.shapes) != 1:
        parser.error("--database holds one shape. Name it.")
    if NETWORK in arguments.shapes and not (
        arguments.database or "ROADQA_TEST_DATABASE_URL" in os.environ
    ):
        parser.error(
            f"{NETWORK} needs PostgreSQL: give --database, or run it under .ci/with-servers."
        )
    with TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        shapes, count = arguments.shapes or SHAPES, arguments.measurements
        slowest = max(run(folder / it, it, count, arguments.database) for it in shapes)
    print(f"Slowest p95 at any zoom or span: {slowest:.0f} ms, against {TARGET_MS} ms")
    sys.exit(slowest >= TARGET_MS)


if __name__ == "__main__":
    main()
