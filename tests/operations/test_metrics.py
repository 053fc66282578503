import os
import re
from pathlib import Path

import pytest
from django.db import OperationalError
from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from roadqa.jobs.queue import cancel, enqueue
from roadqa.web import meters
from roadqa.web.totals import AMOUNTS, PRESENT, FileTotals, Presence, RedisTotals
from tests.fixtures.people import api_as
from tests.fixtures.server import services

TOKEN = "m" * 32


def scrape():
    answer = Client().get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
    assert answer.status_code == 200
    samples = [
        it for family in text_string_to_metric_families(answer.text) for it in family.samples
    ]
    return {(it.name, *sorted(it.labels.values())): it.value for it in samples}


@pytest.fixture(autouse=True)
def _token(settings):
    settings.METRICS_TOKEN = TOKEN


@pytest.fixture(params=["file", "redis"])
def store(request, tmp_path, monkeypatch):
    if request.param == "file":
        made = FileTotals(tmp_path / "totals.sqlite3")
    elif url := os.environ.get("ROADQA_TEST_REDIS_URL"):
        with services() as variables:
            made = RedisTotals(variables.get("REDIS_URL", url))
        made.client.delete(AMOUNTS, PRESENT)
    else:
        pytest.skip("no Redis was given")
    meters.meter.share()
    for module in ("web.meters", "operations.machines", "operations.metrics"):
        monkeypatch.setattr(f"roadqa.{module}.totals", lambda: made)
    return made


def test_who_may_read(administrator, owner, settings):
    assert Client().get("/metrics", REMOTE_ADDR="127.0.0.1").status_code == 401
    assert Client().get("/metrics", headers={"Authorization": "Bearer é"}).status_code == 401
    assert api_as(owner).get("/metrics").status_code == 404
    assert api_as(administrator).get("/metrics").status_code == 200
    assert (
        Client().get("/api/v1/me/", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 401
    )
    settings.METRICS_TOKEN = ""
    assert Client().get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401


def test_every_process_counts(db, store):
    for sockets, durations_s in ((2, [0.02, 0.2]), (3, [0.1, 20])):
        other = meters.Meter()
        for duration_s in durations_s:
            other.observe(meters.REQUESTS, ("home", "200"), duration_s)
        other.share(), other.share()
        store.note_presence(other.name, Presence("rack-2", "web", sockets, 7, 9))
    found, name = scrape(), "roadqa_http_request_duration_seconds"
    assert found["roadqa_http_requests_total", "200", "home"] == 4
    bounds = ("0.025", "0.1", "0.3", "10", "+Inf")
    below = [found[f"{name}_bucket", *sorted([bound, "200", "home"])] for bound in bounds]
    assert below == [1, 2, 3, 3, 4]
    assert found[f"{name}_sum", "200", "home"] == pytest.approx(20.32)
    assert (found["roadqa_open_sockets",], found["roadqa_disk_free_bytes", "rack-2"]) == (5, 7)


def test_counts_outlast_an_outage_and_are_added_once(store, monkeypatch):
    add = store.add_batch

    def fail(*batch):
        if isinstance(store, RedisTotals):
            # Only its answer is lost.
            add(*batch)
        raise store.faults

    meter = meters.Meter()
    monkeypatch.setattr(store, "add_batch", fail)
    for _ in range(3):
        meter.observe(meters.REQUESTS, ("home", "200"), 0.5)
        with pytest.raises(store.faults):
            meter.share()
    monkeypatch.setattr(store, "add_batch", add)
    meter.share()
    assert meters.shared_counts(meters.REQUESTS) == {("home", "200"): {"1": 3, "sum": 1.5}}


def test_unknown_addresses_share_one_label(db, store):
    for number in range(3):
        Client().get(f"/no-such-page-{number}/")
    counted = {key: it for key, it in scrape().items() if key[0] == "roadqa_http_requests_total"}
    assert counted == {("roadqa_http_requests_total", "404", "unmatched"): 3}


def test_jobs_and_queues(project, workers, store, committed):
    with committed():
        jobs = [enqueue("analyse", project, {}, label="a", queue="batch") for _ in range(3)]
        cancel(jobs[0]), cancel(jobs[0])
    found = scrape()
    assert (found["roadqa_jobs_waiting", "batch"], found["roadqa_workers", "batch"]) == (2, 1)
    assert found["roadqa_jobs_total", "batch", "cancelled"] == 1
    assert found["roadqa_jobs_total", "batch", "failed"] == 0


def test_it_answers_without_the_database(monkeypatch):
    def away():
        raise OperationalError

    monkeypatch.setattr("roadqa.operations.metrics.read_database", away)
    found = scrape()
    assert found["roadqa_service_up", "database"] == 0
    assert ("roadqa_workers", "quick") not in found


def test_the_alerts_name_metrics_that_exist(db):
    rules = (Path(__file__).parents[2] / "deploy/alerts.yml").read_text()
    Client().get("/healthz")
    assert set(re.findall(r"roadqa_\w+", rules)) <= {name for name, *_ in scrape()}
