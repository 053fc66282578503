"""One test with its evidence: the map's side panel, and the full page."""

import hashlib
import json
from typing import Any

from django.db.models import Prefetch, QuerySet
from django.http import Http404, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project, Role
from roadqa.results.editing import DESCRIPTION_FIELDS, MOVE_FIELDS
from roadqa.results.models import Analysis, Change, SubmissionFile, Test
from roadqa.results.records.facts import date_label, description_facts, is_placed, place_facts
from roadqa.results.records.figures import HEADLINE_COUNT, figures_of, method_label
from roadqa.results.records.history import history_of
from roadqa.results.records.provenance import bearing_on, settings_label, settings_of
from roadqa.results.registry import METHODS, quantities_of
from roadqa.results.submitting import resubmit
from roadqa.training.models import ModelVersion
from roadqa.training.versions import version_with_hash, versions_of
from roadqa.web.prepared import prepared
from workers.contract import Quantity
from workers.refusals import Refusal

MOST_NEIGHBOURS = 8
RELATED = ("analysis", "lane", "mix", "organisation", "test_point", "submission__job")
Context = dict[str, Any]


def detailed(project: Project) -> QuerySet[Test]:
    sites = Prefetch("site", project.sites.all())
    return project.tests.select_related(*RELATED).prefetch_related(sites)


def _shown_test(project: Project, test_id: int) -> Test:
    if (test := _test.first(project.pk, test_id)) is None:
        raise Http404("The project has no such test.")
    test.project = project
    if test.site:
        test.site.project = project
    return test


@prepared
def _test(project_id: int, test_id: int) -> QuerySet[Test]:
    tests = Test.objects.filter(project=project_id, pk=test_id)
    related = tests.select_related(*RELATED, "site", "created_by", "analysis__created_by")
    return related.defer("site__centreline")


@project_page()
def panel(request: ProjectRequest, project: Project, test_id: int) -> HttpResponse:
    review = _review(request, test_id)
    test = _shown_test(project, test_id)
    if _is_unchanged(request, test):
        return HttpResponse(status=204)
    context = _summary(project, test, quantities_of(project)) | review
    return render(request, "records/panel.html", context | {"next": context["map_url"]})


@project_page()
def page(request: ProjectRequest, project: Project, test_id: int) -> HttpResponse:
    review = _review(request, test_id)
    test = _shown_test(project, test_id)
    if _is_unchanged(request, test):
        return HttpResponse(status=204)
    quantities = quantities_of(project)
    context = _summary(project, test, quantities) | _provenance(project, test, quantities)
    return render(request, "records/test.html", context | review)


@project_page(write=Role.TECHNICIAN)
@require_POST
def rerun(request: ProjectRequest, project: Project, test_id: int) -> HttpResponse:
    """For the page's own buttons, each of which holds its settings as JSON."""
    test = get_object_or_404(detailed(project).exclude(submission=None), pk=test_id)
    assert test.submission is not None
    try:
        settings = dict(json.loads(request.POST.get("settings", "{}")))
        METHODS[test.method].spec.parse_settings(test.submission.settings | settings)
    except (ValueError, TypeError, RecursionError, Refusal):
        return HttpResponseBadRequest("These are not settings of the test's method.")
    resubmit(test.submission, request.user, settings=settings)
    if "HX-Request" in request.headers:
        return HttpResponse(status=204, headers={"HX-Trigger": "record:changed"})
    return redirect("test", project.pk, test.pk)


def _review(request: ProjectRequest, test_id: int) -> Context:
    """Before the test is read, so that an approval covers nothing newer than what was shown."""
    seen_at = timezone.now().isoformat()
    asked = Test.objects.filter(pk=test_id).needing_approval()
    can_review = request.access.can_manage and asked.by_others_than(request.user).exists()
    return {"seen_at": seen_at, "can_review": can_review}


def _is_unchanged(request: ProjectRequest, test: Test) -> bool:
    """Any result in the project sets off a refresh, which must not reset a zoomed plot."""
    return "seen" in request.GET and request.GET["seen"] == _stamp(test, _neighbours(test))


def _stamp(test: Test, neighbours: list[Test]) -> str:
    job = test.submission.job if test.submission else None
    state = (
        [getattr(test, name) for name in (*DESCRIPTION_FIELDS, *MOVE_FIELDS)],
        test.analysis and (test.analysis.pk, test.analysis.state),
        (test.review_state, test.retest_of_id),
        test.site and test.site.revision,
        job and (job.pk, job.is_active),
        [it.analysis and (it.analysis.pk, it.analysis.state) for it in neighbours],
    )
    return hashlib.sha256(repr(state).encode()).hexdigest()[:16]


def _neighbours(test: Test) -> list[Test]:
    return _at_point.rows(test.test_point_id, test.pk) if test.test_point_id else []


@prepared
def _at_point(point_id: int, but_id: int) -> QuerySet[Test]:
    others = Test.objects.filter(test_point=point_id).exclude(pk=but_id).select_related("analysis")
    return others.order_by("-tested_on", "-pk")[:MOST_NEIGHBOURS]


@prepared
def _retests(test_id: int) -> QuerySet[Test]:
    return Test.objects.filter(retest_of=test_id)


def _summary(project: Project, test: Test, quantities: dict[str, Quantity]) -> Context:
    analysis = test.analysis
    assert analysis is not None
    figures, neighbours = figures_of(project, analysis, quantities), _neighbours(test)
    return {
        "project": project,
        "test": test,
        "analysis": analysis,
        "stamp": _stamp(test, neighbours),
        "retests": _retests.rows(test.pk),
        "model_version": _model_version(project, analysis),
        "method_label": method_label(test),
        "map_url": f"/projects/{project.pk}/?test={test.pk}",
        "headline": figures[:HEADLINE_COUNT],
        "further_figures": figures[HEADLINE_COUNT:],
        "warnings": [_warning(test, warning) for warning in analysis.warnings],
        "retraction": _retraction(test, analysis),
        "job": test.submission.job if test.submission else None,
        "is_placed": is_placed(test),
        "is_off_road": METHODS[test.method].is_off_road,
        "place": place_facts(project, test),
        "description": description_facts(test),
        "neighbours": [
            (other, date_label(other.tested_on), figures_of(project, other.analysis, quantities))
            for other in neighbours
        ],
        "evidence_template": METHODS[test.method].evidence_template,
        "artefacts": {
            name.partition(".")[0]: artefact_url(test, analysis, name)
            for name in analysis.artefacts
        },
    }


def _model_version(project: Project, analysis: Analysis) -> ModelVersion | None:
    if not analysis.model_hash:
        return None
    return version_with_hash(project.organisation, analysis.method, analysis.model_hash)


def artefact_url(test: Test, analysis: Analysis, name: str) -> str:
    return reverse("api-test-artefact", args=[test.project_id, test.pk, analysis.pk, name])


def _warning(test: Test, warning: dict[str, Any]) -> dict[str, Any]:
    suggestion = warning.get("suggestion") or {}
    return warning | {"offer": settings_label(test.method, suggestion, test.project.units)}


def _retraction(test: Test, analysis: Analysis) -> Change | None:
    if analysis.state != Analysis.State.RETRACTED:
        return None
    return test.history.filter(action=Change.Action.RETRACTED).first()


def _provenance(project: Project, test: Test, quantities: dict[str, Quantity]) -> Context:
    analyses = _analyses.rows(test.pk)
    has_model = any(each.model_hash for each in analyses[1:])
    versions = versions_of(project.organisation, test.method) if has_model else []
    models = {version.sha256: version for version in versions}
    return {
        "is_full_page": True,
        "files": _files.rows(test.submission_id) if test.submission_id else [],
        "settings": settings_of(analyses[0], project.units),
        "earlier": [
            (
                each,
                figures_of(project, each, quantities),
                _other_settings(each, analyses[0], project.units),
                models.get(each.model_hash),
            )
            for each in analyses[1:]
        ],
        "history": history_of(project, test),
    }


@prepared
def _analyses(test_id: int) -> QuerySet[Analysis]:
    return Analysis.objects.filter(test=test_id).select_related("created_by")


@prepared
def _files(submission_id: int) -> QuerySet[SubmissionFile]:
    return SubmissionFile.objects.filter(submission=submission_id).select_related("upload")


def _other_settings(earlier: Analysis, latest: Analysis, units: str) -> str:
    """And readings, which are what a correction changes."""
    then, now = earlier.settings | earlier.raw, latest.settings | latest.raw
    differing = {name: value for name, value in then.items() if now.get(name) != value}
    return settings_label(earlier.method, bearing_on(earlier, differing), units)
