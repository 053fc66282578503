import hashlib
import json

import pytest
from django.db import connection

from roadqa.results.history.acts import check_history, record_act
from roadqa.results.models import Act, HistoryEnd
from roadqa.results.models.act import HistoryIsFixed
from tests.fixtures.people import api_as, signed_in


@pytest.fixture
def acts(project, technician):
    return [record_act(project, technician, "comment", f"Łódź 道路 {n}") for n in range(3)]


def test_the_model_refuses_every_change(project, acts):
    for change in (acts[0].save, acts[0].delete, project.acts.all().delete):
        with pytest.raises(HistoryIsFixed):
            change()
    with pytest.raises(HistoryIsFixed):
        project.acts.update(summary="Nothing happened")


@pytest.mark.parametrize(
    ("statement", "number"),
    [
        ("UPDATE results_act SET summary = 'x' WHERE number = 2", 2),
        ("UPDATE results_act SET person = 'x' WHERE number = 1", 1),
        ("DELETE FROM results_act WHERE number = 2", 2),
        ("DELETE FROM results_act WHERE number = 3", 3),
        ("DELETE FROM results_act", 1),
    ],
)
def test_a_change_in_the_database_shows(project, viewer, acts, statement, number):
    assert check_history(project).broken_at is None
    with connection.cursor() as cursor:
        cursor.execute(statement)
    page = signed_in(viewer).get(f"/projects/{project.pk}/history/")
    assert f"altered at entry {number}." in page.text


def test_a_view_checks_the_latest_entries_and_all_on_request(monkeypatch, project, viewer, acts):
    monkeypatch.setattr("roadqa.results.history.views.MOST_CHECKED", 2)
    client, address = signed_in(viewer), f"/projects/{project.pk}/history/"
    with connection.cursor() as cursor:
        cursor.execute("UPDATE results_act SET summary = 'x' WHERE number = 1")
        assert "The latest 2 entries are as written" in client.get(address).text
        assert "altered at entry 1." in client.get(address, {"check": "all"}).text
        cursor.execute("UPDATE results_act SET summary = 'x' WHERE number = 2")
        assert "altered at entry 2." in client.get(address).text


def test_it_outlasts_a_person_and_new_ids_but_goes_with_its_project(
    project, agency, technician, acts, result
):
    technician.delete()
    copy = agency.projects.create(name="Handed over")
    for row in [*project.acts.all(), HistoryEnd.objects.get(project=project)]:
        row.pk, row.project, row.test, row._state.adding = None, copy, None, True
        row.save()
    assert check_history(copy) == check_history(project)
    assert check_history(copy).broken_at is None
    project.delete()
    assert Act.objects.filter(person="Technician").count() == 3


def test_the_api_gives_all_that_a_digest_is_made_of(project, viewer, acts):
    act = api_as(viewer).get(f"/api/v1/projects/{project.pk}/history/").json()["results"][0]
    act["made_at"] = act["made_at"].replace("Z", "+00:00")
    names = ["previous_digest", "number", "made_at", "person", "email", "kind", "about", "summary"]
    content = json.dumps([act[name] for name in names])
    assert hashlib.sha256(content.encode()).hexdigest() == act["digest"]
