"""The Files list, a submission's page, and the tray's cards."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project
from roadqa.ui.ticked import ids_in
from roadqa.workspace.intake.cards import (
    Card,
    attention_count,
    cards_of,
    listed_cards,
    needing_attention,
)
from roadqa.workspace.intake.rerun import RerunForm, settings_in_words

PER_PAGE = 50


def card_or_404(project: Project, submission_id: int, scope: str = "page") -> Card:
    for card in cards_of(project, [submission_id], scope):
        return card
    raise Http404("The project has no such file.")


@project_page()
@require_safe
def files(request: ProjectRequest, project: Project) -> HttpResponse:
    search = request.GET.get("q", "").replace("\0", "").strip()[:255]
    only_attention = request.GET.get("show") == "attention"
    chosen = needing_attention(project) if only_attention else project.submissions.all()
    named = chosen.filter(name__icontains=search) if search else chosen
    ids = named.values_list("pk", flat=True)
    page = Paginator(ids, PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "project": project,
        "page": page,
        "cards": listed_cards(project, list(page)),
        "search": search,
        "only_attention": only_attention,
        "attention_count": attention_count(project),
        "has_files": page.paginator.count or project.submissions.exists(),
    }
    return render(request, "intake/files.html", context)


@project_page()
@require_safe
def submission(request: ProjectRequest, project: Project, submission_id: int) -> HttpResponse:
    card = card_or_404(project, submission_id)
    can_rerun = request.access.can_record and card.submission.inspection
    context = {
        "project": project,
        "card": card,
        "originals": card.submission.files.select_related("upload"),
        "rerun_form": RerunForm(card.submission) if can_rerun else None,
        **_in_words(card),
    }
    return render(request, "intake/submission.html", context)


@project_page()
@require_safe
def tray(request: ProjectRequest, project: Project) -> HttpResponse:
    chosen = ids_in(request.GET.get("ids", ""))
    context = {"project": project, "cards": cards_of(project, chosen, "tray")}
    return render(request, "intake/tray_cards.html", context)


def _in_words(card: Card) -> dict[str, Any]:
    shown = card.submission
    inferred = (shown.result or {}).get("inferred", {})
    return {
        "given": settings_in_words(shown, shown.details | shown.settings),
        "inferred": settings_in_words(shown, inferred),
    }
