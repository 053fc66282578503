"""The Models tab: what is in use, the versions, and the work in hand."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.views.decorators.http import require_POST

from roadqa.jobs.models import Job
from roadqa.projects.access import Access, ProjectRequest, project_page
from roadqa.projects.models import Project
from roadqa.training.comparing import visible_comparisons
from roadqa.training.data_sets import visible_data_sets
from roadqa.training.promoting import promotions_of, succession
from roadqa.training.registry import TRAINABLES, Trainable
from roadqa.training.rights import hidden_project_ids, why_not_manage_models
from roadqa.training.runs import runs_of
from roadqa.training.validations import lapsed_validation, standing_validations
from roadqa.training.versions import starter_version, versions_of
from roadqa.ui.feedback import announced
from roadqa.workspace.learning import rerunning
from roadqa.workspace.learning.cards import basis_of, data_name
from roadqa.workspace.learning.figures import columns_of, count_of
from roadqa.workspace.learning.finding import find_trainable

MOST_LISTED = 10
IMPORT_SHOWN_FOR = timedelta(hours=1)
Context = dict[str, Any]


@project_page()
def overview(request: ProjectRequest, project: Project, method: str = "") -> HttpResponse:
    context: Context = {"project": project, "trainables": list(TRAINABLES.values())}
    if method or TRAINABLES:
        trainable = find_trainable(method or next(iter(TRAINABLES)))
        why_not = why_not_manage_models(request.access)
        context |= {"trainable": trainable, "why_not": why_not}
        context |= _versions(request.access, trainable) | _reruns(project, trainable.method)
        context |= {} if why_not else _work(request.access, trainable.method)
    return render(request, "learning/overview.html", context)


@project_page()
@require_POST
def rerun(request: ProjectRequest, project: Project, method: str) -> HttpResponse:
    count = rerunning.rerun(request.access, find_trainable(method).method)
    started = f"Rerunning {count} upload{pluralize(count)}. The map shows each result as it comes."
    with announced(request, started if count else "Every result is from the model in use."):
        return redirect("models-of", project.pk, method)


def _versions(access: Access, trainable: Trainable) -> Context:
    organisation, method = access.project.organisation, trainable.method
    promotions = promotions_of(organisation, method)
    *earlier, in_use = (each or starter_version(method) for each in succession(promotions))
    standing, hidden = standing_validations(organisation, method), hidden_project_ids(access)
    headline = columns_of(access.project, trainable.learner.metrics)[0]
    rows = [
        {
            "version": version,
            "is_in_use": in_use is not None and version.number == in_use.number,
            "validation": standing.get(version.sha256),
            "basis": basis_of(standing.get(version.sha256)),
            "data_name": data_name(version, hidden),
            "error": headline.number(version.card.evaluation.overall),
            "n": count_of(version.card.evaluation.overall),
        }
        for version in versions_of(organisation, method)
    ]
    return {
        "rows": rows,
        "in_use": next((row for row in rows if row["is_in_use"]), None),
        "lapsed": in_use and lapsed_validation(organisation, method, in_use.sha256),
        "headline": headline,
        "promotions": promotions,
        "can_roll_back": bool(earlier),
        "previous": earlier[-1] if earlier else None,
    }


def _reruns(project: Project, method: str) -> Context:
    counts = rerunning.outdated(project, method).aggregate(
        all=Count("pk"),
        active=Count("pk", filter=Q(job__state__in=Job.ACTIVE_STATES)),
        refused=Count("pk", filter=Q(job__state__in=(Job.State.FAILED, Job.State.NEEDS_ANSWER))),
    )
    active = counts["all"] if rerunning.is_being_queued(project, method) else counts["active"]
    return {"reruns": counts | {"active": active, "waiting": counts["all"] - active}}


def _work(access: Access, method: str) -> Context:
    imports = access.project.jobs.filter(kind="import_model", payload__method=method)
    return {
        "runs": runs_of(access, method)[:MOST_LISTED],
        "comparisons": visible_comparisons(access, method)[:MOST_LISTED],
        "data_sets": visible_data_sets(access, method)[:MOST_LISTED],
        "last_import": imports.filter(created_at__gt=timezone.now() - IMPORT_SHOWN_FOR).first(),
    }
