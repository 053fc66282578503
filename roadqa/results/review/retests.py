from django.db import transaction

from roadqa.accounts.models import User
from roadqa.projects.locking import lock_project
from roadqa.results.history.acts import record_for_tests
from roadqa.results.measurements import announce
from roadqa.results.models import Change, Test
from roadqa.results.records.facts import date_label
from roadqa.results.records.figures import method_label
from workers.refusals import Refusal


@transaction.atomic
def mark_retest(retest: Test, first: Test | None, user: User) -> None:
    """None takes the mark away. The first result stays as it is, and stays in view."""
    lock_project(retest.project_id)
    retest.refresh_from_db()
    if retest.retest_of == first:
        return
    if first:
        _check(retest, Test.objects.get(pk=first.pk))
    names = [name_beside(test, retest) if test else None for test in (retest.retest_of, first)]
    retest.retest_of = first
    retest.save(update_fields=["retest_of"])
    edit = {"retest_of": names}
    Change.objects.create(test=retest, action=Change.Action.EDITED, fields=edit, made_by=user)
    said = f"Marked as a retest of {names[1]}." if first else f"No longer a retest of {names[0]}."
    record_for_tests(user, "retest", [(retest, said)])
    announce(retest.project_id, [retest], [retest])


def name_beside(test: Test, other: Test) -> str:
    """A retest is often named after its point, as the first test was."""
    if test.name != other.name or test.pk == other.pk:
        return test.name
    marks = [date_label(test.tested_on) or "undated"]
    if test.tested_on == other.tested_on:
        marks.append("recorded first" if test.pk < other.pk else "recorded second")
    return f"{test.name} ({', '.join(marks)})"


def names_of(one: Test, other: Test) -> tuple[str, str]:
    return name_beside(one, other), name_beside(other, one)


def measure_alike(one: Test, other: Test) -> bool:
    """Sand patches and pendulum tests come by one method, but share no quantity."""
    own, others = (set(test.analysis.values if test.analysis else ()) for test in (one, other))
    return not (own and others) or not own.isdisjoint(others)


def _check(retest: Test, first: Test) -> None:
    if first.project_id != retest.project_id or first.method != retest.method:
        raise Refusal("bad_retest", f"{retest} and {first} are not tests by the same method.")
    if not measure_alike(retest, first):
        kinds = [method_label(test).lower() for test in (retest, first)]
        raise Refusal(
            "bad_retest",
            f"{retest} ({kinds[0]}) does not measure what {first} ({kinds[1]}) does, so it is "
            "no retest of it.",
        )
    if retest.tested_on and first.tested_on and retest.tested_on < first.tested_on:
        said = "{} was tested before {}, so it is no retest.".format(*names_of(retest, first))
        raise Refusal("bad_retest", said)
    earlier: Test | None = first
    while earlier:
        if earlier.pk == retest.pk:
            raise Refusal("bad_retest", "A test cannot be a retest of itself or of its retest.")
        earlier = earlier.retest_of
