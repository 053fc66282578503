"""Adding to a project's history, and checking that nothing in it has been changed."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.models import Act, HistoryEnd, Test


class Check(NamedTuple):
    count: int  # type: ignore[assignment]
    last_digest: str
    # The number of the first entry that was changed, removed or slipped in.
    broken_at: int | None


def record_act(
    project: Project,
    user: User | None,
    kind: str,
    summary: str,
    *,
    about: str = "",
    test: Test | None = None,
) -> Act:
    """`kind` is a few plain words, such as "lot decided". `summary` is a sentence with no ids."""
    act = Act(kind=kind, summary=summary, about=about[:255], test=test)
    return _append(project.pk, user, [act])[0]


def record_for_tests(user: User | None, kind: str, said: Iterable[tuple[Test, str]]) -> None:
    """One entry for each test, all of one project."""
    pairs = list(said)
    acts = [Act(kind=kind, summary=text, about=test.name, test=test) for test, text in pairs]
    if acts:
        _append(pairs[0][0].project_id, user, acts)


@transaction.atomic
def _append(project_id: int, user: User | None, acts: list[Act]) -> list[Act]:
    lock_project(project_id)
    end, _ = HistoryEnd.objects.get_or_create(project_id=project_id)
    # Whole seconds survive every format that an archive may use.
    now = timezone.now().replace(microsecond=0)
    for act in acts:
        act.project_id, act.made_at = project_id, now
        act.person, act.email = (user.name, user.email) if user else ("", "")
        act.number, act.previous_digest = end.number + 1, end.digest
        act.digest = act.true_digest()
        end.number, end.digest = act.number, act.digest
    end.save()
    return Act.objects.bulk_create(acts)


def check_history(project: Project, after: Act | None = None) -> Check:
    """With `after`, that entry and those before it are taken on trust."""
    end = HistoryEnd.objects.filter(project=project).first()
    # Entries that are added meanwhile are left for the next check.
    acts = project.acts.filter(number__lte=end.number) if end else project.acts.all()
    count, digest = (after.number, after.digest) if after else (0, "")
    acts = acts.filter(number__gt=count) if after else acts
    for act in acts.order_by("number").iterator():
        if (act.number, act.previous_digest, act.digest) != (count + 1, digest, act.true_digest()):
            return Check(count, digest, count + 1)
        count, digest = act.number, act.digest
    is_whole = (count, digest) == ((end.number, end.digest) if end else (0, ""))
    return Check(count, digest, None if is_whole else count + 1)
