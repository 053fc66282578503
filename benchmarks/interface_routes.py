"""Every page and API route that can be read, and the long actions, on the filled project."""

from collections.abc import Iterator
from typing import Any

from benchmarks.interface_bench import Bench, Took

SLOWEST, MOST_CPU_S = 10, 0.3
# A workbook takes fewer values than the project has.
EXPORTS = [f"measurements.{it}" for it in ("csv", "geojson", "gpkg", "xlsx?quantity=bpn20")]
WORDS = {"kind": "test", "paper": "a4", "ending": "csv", "collection": "measurements"}
WORDS |= {"method": "coating", "version": 1, "number": 1}
# Where an argument is not named after its model.
MODELS = {"case": "nonconformance", "point": "testpoint", "class": "surfaceclass"}
MODELS |= {"record": "pavingrecord", "drop": "photodrop"}


def time_routes(bench: Bench) -> None:
    """Each is asked twice, since the first answer may fill a cache."""
    addresses, routes = _inside(bench, "addresses")
    timed = []
    for name, address in addresses:
        status, first = _get(bench, bench.server.url + address)
        if status == 200:
            timed.append((first, _get(bench, bench.server.url + address)[1], name, address))
        elif status >= 500:
            print(f"{address} answered {status}")
    answered = len({name for *_, name, _ in timed})
    over = sum(first.cpu_s > MOST_CPU_S for first, *_ in timed)
    print(f"{answered} of {routes} routes answered a GET, at {len(timed)} addresses. ", end="")
    print(f"Over {MOST_CPU_S} CPU-seconds at first: {over}.")
    print(f"{'The slowest':62} | {'s':>6} {'CPU':>5} | {'again':>6} {'CPU':>5}")
    for first, again, _, address in sorted(timed, key=lambda row: -row[0].cpu_s)[:SLOWEST]:
        print(f"{address:62} | {first} | {again}", flush=True)


def _get(bench: Bench, address: str) -> tuple[int, Took]:
    with bench.timing(bench.web) as took, bench.api.stream("GET", address) as answer:
        for _ in answer.iter_raw():
            pass
    return answer.status_code, took


def time_actions(bench: Bench) -> None:
    def show(label: str, took: Took) -> None:
        print(f"{label:62} | {took}", flush=True)

    (test_id, values), each_method, total = _inside(bench, "largest")
    print(f"{f'On {total:,} measurements':62} | {'s':>6} {'CPU':>5}")
    for name in EXPORTS:
        status, took = _get(bench, name)
        show(name if status == 200 else f"{name}, refused", took)
    is_left = bench.api.get(f"tests/{test_id}/").text.count('"wheel_path":"left"')
    with bench.timing() as took:
        bench.post(f"tests/{test_id}/move/", wheel_path="right" if is_left else "left")
    show(f"Moving a test of {values:,} values", took)
    with bench.timing() as took:
        report = bench.post("reports/", kind="test", tests=each_method)
        bench.finish(report["job"])
        bench.api.get(f"reports/{report['id']}/pdf/").raise_for_status()
    show(f"A report on the largest test of {len(each_method)} methods", took)
    with bench.timing() as took:
        bench.finish(bench.post("handover/")["id"])
        assert _get(bench, "handover/")[0] == 200
    show("The handover archive, made and downloaded", took)


def _inside(bench: Bench, function: str) -> Any:
    return bench.server.django(
        f"from benchmarks.interface_routes import {function}\n"
        f"result = {function}({bench.project_id})"
    )


def largest(project_id: int) -> list[Any]:
    """The largest test with its size, the largest of each method, and the project's size."""
    from django.db.models import Count

    from roadqa.results.models import Measurement

    counted = Measurement.objects.current().filter(project=project_id).values_list("test", "method")
    sizes = sorted(counted.annotate(size=Count("*")), key=lambda row: row[2])
    each_method = {method: test_id for test_id, method, _ in sizes}
    return [sizes[-1][::2], list(each_method.values()), sum(row[2] for row in sizes)]


def addresses(project_id: int) -> list[Any]:
    """Ids are the newest row's, but routes of a test or of files are tried with each method's."""
    from django.urls import get_resolver, reverse

    from roadqa.results.models import Submission

    submissions = Submission.objects.filter(project=project_id).order_by("pk")
    several = {
        "test_id": largest(project_id)[1],
        "submission_id": list(dict(submissions.values_list("method", "pk")).values()),
    }
    known = _newest_ids(project_id) | WORDS | dict.fromkeys(several)
    known["survey_id"] = submissions.filter(method="survey").values_list("pk").last()[0]
    found, routes = [], dict(_routes(get_resolver().url_patterns))
    for name, wanted in routes.items():
        is_export = name.startswith(("api-measurements-", "api-tests-", "api-handover"))
        if not is_export and wanted <= known.keys():
            varied = [{key: pk} for key in wanted & several.keys() for pk in several[key]]
            given = {key: known[key] for key in wanted}
            found += [(name, reverse(name, kwargs=given | each)) for each in varied or [{}]]
    return [found, len(routes)]


def _routes(patterns: list[Any], above: frozenset[str] = frozenset()) -> Iterator[tuple[str, Any]]:
    for each in patterns:
        wanted = above | set(each.pattern.converters)
        if hasattr(each, "url_patterns"):
            yield from _routes(each.url_patterns, wanted)
        else:
            yield each.name, wanted


def _newest_ids(project_id: int) -> dict[str, int]:
    from django.apps import apps

    newest = {}
    for model in apps.get_models():
        own = {"project_id": project_id} if hasattr(model, "project_id") else {}
        if row := model._default_manager.filter(**own).order_by("pk").last():
            newest[model._meta.model_name] = row.pk
    newest |= {word: newest[name] for word, name in MODELS.items() if name in newest}
    ids = {f"{name}_id": pk for name, pk in newest.items() if isinstance(pk, int)}
    return ids | {"project_id": project_id}
