from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db.models import F
from django.utils import timezone

from roadqa.accounts.models import Organisation, User
from roadqa.projects.models import Project
from roadqa.web.prepared import prepared

pytestmark = pytest.mark.django_db


@prepared
def named(organisation_id, name):
    found = Project.objects.filter(organisation=organisation_id, name=name)
    return found.select_related("organisation").annotate(since=F("created_at"))


@prepared
def facts(*ids):
    return Project.objects.filter(pk__in=ids).values_list("created_at", "needs_approval")


@pytest.fixture
def two():
    organisation = Organisation.objects.create(name="County")
    return [Project.objects.create(organisation=organisation, name=it) for it in ("A", "B")]


def test_rows_are_what_the_queryset_gives(two, django_assert_num_queries):
    for project in two:
        with django_assert_num_queries(1):
            [found] = named.rows(project.organisation_id, project.name)
            assert (found.pk, found.organisation.name) == (project.pk, "County")
            assert found.since == found.created_at == project.created_at
    assert facts.rows(two[0].pk, two[1].pk) == [(it.created_at, False) for it in two]
    assert named.first(two[0].organisation_id, "C") is facts.first(10**30) is None


def test_an_unread_row_is_equal_until_it_or_a_related_row_changes(two):
    keys = (two[0].organisation_id, "A")
    [before] = named.unread(*keys)
    assert {before} == set(named.unread(*keys))
    Organisation.objects.update(name="City")
    [after] = named.unread(*keys)
    assert [it.read().organisation.name for it in (before, after)] == ["County", "City"]
    assert before != after


def test_an_expired_session_or_a_disabled_person_is_signed_out(client):
    user = User.objects.create(email="manager@example.org", name="Sample manager")
    client.force_login(user)
    assert client.get("/").status_code == 200
    Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1))
    assert client.get("/").status_code == 302
    client.force_login(user)
    User.objects.update(is_active=False)
    assert client.get("/").status_code == 302
