"""Versions side by side."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project, Role
from roadqa.training.comparing import start_comparison
from roadqa.training.versions import version_in_use, versions_of
from roadqa.workspace.learning.figures import columns_of, compared, compared_by_tag
from roadqa.workspace.learning.finding import find_comparison, find_trainable
from workers.learning.card import Evaluation
from workers.refusals import Refusal

# Below this, one odd specimen can decide which version comes first.
FEW_EXAMPLES = 10


@project_page()
@require_POST
def compare(request: ProjectRequest, project: Project, method: str) -> HttpResponse:
    ticked = request.POST.getlist("versions")
    numbers = [int(text) for text in ticked if text.isdecimal() and len(text) < 10]
    try:
        comparison = start_comparison(request.access, find_trainable(method), numbers)
    except Refusal as refusal:
        messages.error(request, refusal.message)
        return redirect("models-of", project.pk, method)
    return redirect("model-comparison", project.pk, method, comparison.pk)


@project_page(read=Role.MANAGER)
def side_by_side(
    request: ProjectRequest, project: Project, method: str, comparison_id: int
) -> HttpResponse:
    trainable = find_trainable(method)
    comparison = find_comparison(request.access, method, comparison_id)
    known = {version.number: version for version in versions_of(project.organisation, method)}
    context = {
        "project": project,
        "trainable": trainable,
        "comparison": comparison,
        "versions": [known[number] for number in comparison.numbers],
        "in_use": version_in_use(project.organisation, method),
    }
    if comparison.evaluations:
        evaluations = [Evaluation.model_validate(each) for each in comparison.evaluations]
        columns = columns_of(project, trainable.learner.metrics)
        count = len(evaluations[0].scores)
        context |= {
            "count": count,
            "is_few": count < FEW_EXAMPLES,
            "headline": columns[0],
            "lines": compared(columns, evaluations),
            "tag_lines": compared_by_tag(columns[0], evaluations),
        }
    return render(request, "learning/comparison.html", context)
