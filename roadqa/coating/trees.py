"""An organisation's grade trees: fitting one to its confirmed grades, and putting one in use."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet

from roadqa.accounts.locking import lock_organisation
from roadqa.accounts.models import Organisation
from roadqa.coating.models import GradeTree, Tray
from roadqa.coating.series import current_trays
from roadqa.jobs.context import JobContext
from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue
from roadqa.projects.access import Access
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.models import Analysis
from roadqa.results.submitting import queue_job
from roadqa.training.rights import require_model_manager, visible_projects
from workers.coating.film import NAMES, SURFACES
from workers.coating.learning import grade_tree
from workers.coating.spec import SCORE, SPEC
from workers.refusals import Refusal

FIT_JOB = "coating_tree"
SHARES = ("bare_pct", "insufficient_pct", "thin_pct", "thick_pct")


@dataclass(frozen=True)
class Graded:
    stones: list[grade_tree.GradedStone]
    # Of them, those whose grade a person overrode.
    overridden_count: int

    @property
    def tray_count(self) -> int:
        return len({stone.tray for stone in self.stones})


def trees_of(organisation: Organisation) -> QuerySet[GradeTree]:
    return GradeTree.objects.binding(organisation, SPEC.name).select_related("made_by")


def tree_in_use(organisation: Organisation) -> GradeTree | None:
    return trees_of(organisation).filter(is_in_use=True).first()


def graded_stones(access: Access) -> Graded:
    return _graded_in(_project_ids(access))


@transaction.atomic
def start_fit(access: Access) -> Job:
    require_model_manager(access)
    payload, label = {"projects": _project_ids(access)}, "Fitting a grade tree"
    return enqueue(FIT_JOB, access.project, payload, label=label, user=access.user)


def fit(context: JobContext) -> None:
    project, graded = context.job.project, _graded_in(context.job.payload["projects"])
    fitted = grade_tree.fit_tree(graded.stones)
    with context.commit():
        lock_organisation(project.organisation_id)
        own = GradeTree.objects.filter(organisation=project.organisation_id)
        own.create(
            organisation=project.organisation,
            number=own.aggregate(last=Max("number", default=0))["last"] + 1,
            tree=fitted.model_dump(mode="json"),
            facts={"trays": graded.tray_count, "overridden": graded.overridden_count},
            in_sample=project.is_sample,
            made_by=context.job.created_by,
        )


@transaction.atomic
def use_tree(access: Access, number: int | None) -> None:
    """None goes back to the default cut-offs. Confirmed grades stay as they were confirmed."""
    require_model_manager(access)
    project = access.project
    lock_project(project.pk)
    lock_organisation(project.organisation_id)
    trees = trees_of(project.organisation)
    chosen = trees.filter(number=number).first() if number else None
    if number and chosen is None:
        raise Refusal("unknown_tree", f"There is no grade tree {number}.")
    trees.update(is_in_use=False)
    trees.filter(number=number or 0).update(is_in_use=True)
    graded = current_trays(project).filter(confirmed=None, automatic__values__has_key=SCORE.key)
    otherwise = graded.exclude(automatic__tree=chosen).values("test__submission")
    for submission in project.submissions.filter(pk__in=otherwise):
        queue_job(submission, "analyse", access.user, in_bulk=True)


def branches_of(tree: GradeTree) -> dict[str, Any]:
    return _branch(grade_tree.GradeTree.model_validate(tree.tree).root)


def _branch(node: grade_tree.Question | grade_tree.Leaf) -> dict[str, Any]:
    if isinstance(node, grade_tree.Leaf):
        return {"leaf": node}
    name, limit = NAMES[SURFACES[node.film - 1]], f"{100 * node.limit:.1f} %"
    answers = [(f"at most {limit}", _branch(node.yes)), (f"over {limit}", _branch(node.no))]
    return {"film": name, "answers": answers}


def _project_ids(access: Access) -> list[int]:
    """A sample's generated grades teach only the sample."""
    alike = visible_projects(access).filter(is_sample=access.project.is_sample)
    return list(alike.values_list("pk", flat=True))


def _graded_in(project_ids: Iterable[int]) -> Graded:
    trays = Tray.objects.filter(
        project__in=Project.objects.filter(pk__in=project_ids),
        test__analysis__state=Analysis.State.CURRENT,
        confirmed__values__has_key=SCORE.key,
    )
    rows = [
        (tray.specimen, row)
        for tray in trays.select_related("confirmed")
        for row in (tray.confirmed.stones if tray.confirmed else ())
        if row["counted"]
    ]
    stones = [
        grade_tree.GradedStone([row[name] / 100 for name in SHARES], row["grade"], specimen)
        for specimen, row in rows
    ]
    return Graded(stones, sum(bool(row["reason"]) for _, row in rows))
