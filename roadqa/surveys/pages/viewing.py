"""The pages that show progress."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.views.decorators.http import require_safe

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project
from roadqa.surveys.pages.scope import Scope
from roadqa.surveys.progress import checks
from roadqa.surveys.progress.figures import figures_of

PER_PAGE = 50


@project_page()
@require_safe
def overview(request: ProjectRequest, project: Project) -> HttpResponse:
    scope = Scope(request)
    study = scope.study()
    whole, sites = figures_of(study)
    to_check = len(checks.flags_of(study)) + len(checks.odd_steps(study)[0])
    return scope.page(
        "overview", "progress", study=study, whole=whole, sites=sites, to_check=to_check
    )


@project_page()
@require_safe
def diagrams(request: ProjectRequest, project: Project) -> HttpResponse:
    scope = Scope(request)
    return scope.page("diagrams", "progress-diagrams", study=scope.study())


@project_page()
@require_safe
def quantities(request: ProjectRequest, project: Project) -> HttpResponse:
    scope = Scope(request)
    study = scope.study()
    whole, sites = figures_of(study)
    scopes = [whole, *sites] if len(sites) > 1 else sites
    return scope.page("quantities", "progress-quantities", study=study, scopes=scopes)


@project_page()
@require_safe
def to_check(request: ProjectRequest, project: Project) -> HttpResponse:
    scope = Scope(request)
    study = scope.study()
    page = Paginator(checks.flags_of(study), PER_PAGE).get_page(request.GET.get("page"))
    steps, compared = checks.odd_steps(study)
    context: dict[str, object] = {
        "page": page,
        "queries": checks.with_records(study, [checks.query_of(*pair) for pair in page]),
    }
    context |= {"steps": steps[: 4 * PER_PAGE], "odd": len(steps), "compared": compared}
    return scope.page("checks", "progress-checks", study=study, **context)
