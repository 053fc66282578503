"""A round of the tail, without sockets."""

import pytest
from asgiref.sync import async_to_sync

from roadqa.jobs.events import MAX_REPLAYED, Batch, last_event_id, publish
from roadqa.jobs.listeners import Listener
from roadqa.jobs.tail import Reader
from tests.fixtures.people import make_user, signed_in


def listener_for(user, project):
    return Listener(project.pk, user, last_event_id(), signed_in(user).session.session_key)


def topics_of(news):
    return {it.user: batch and [event["topic"] for event in batch["events"]] for it, batch in news}


def test_owners_and_those_with_a_role_hear_and_others_are_ended(project, owner, viewer, stranger):
    colleague = make_user("colleague", project.organisation)
    listeners = [listener_for(user, project) for user in (owner, viewer, stranger, colleague)]
    publish(project.pk, "results")
    publish(project.pk + 1, "elsewhere")
    heard = topics_of(Reader().round(listeners))
    assert heard == {owner: ["results"], viewer: ["results"], stranger: None, colleague: None}


def test_one_who_joins_after_a_round_gets_what_it_brought(project, viewer):
    reader, late = Reader(), listener_for(viewer, project)
    publish(project.pk, "results")
    reader.round([])
    assert topics_of(reader.round([late])) == {viewer: ["results"]}


@pytest.mark.parametrize("count", [1, 30])
def test_a_round_s_queries_do_not_grow_with_its_listeners(
    project, viewer, count, django_assert_max_num_queries
):
    listeners = [listener_for(viewer, project) for _ in range(count)]
    publish(project.pk, "results")
    with django_assert_max_num_queries(7):
        assert len(Reader().round(listeners)) == count


def test_a_listener_that_falls_far_behind_is_told_to_start_afresh(project, viewer):
    listener = listener_for(viewer, project)
    for last in range(MAX_REPLAYED + 1):
        listener.hear(Batch(events=[{"id": last}], last=last, resync=False))
    batch = async_to_sync(listener.next_batch)()
    assert batch == {"events": [], "last": MAX_REPLAYED, "resync": True}
