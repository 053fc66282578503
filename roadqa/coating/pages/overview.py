"""The Coating page: its trays, blind entry and photos of bare aggregate."""

from datetime import timedelta

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from roadqa.coating import bare, recording
from roadqa.coating.pages.forms import BlindEntryForm
from roadqa.coating.publishing import SPEC
from roadqa.coating.series import current_trays
from roadqa.jobs.models import Job
from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project, Role
from roadqa.ui.forms import posted

PAGE_SIZE = 50
MOST_UNREAD, REFUSAL_SHOWN_FOR = 5, timedelta(hours=1)
SEARCHED = ("test__name", "sample", "aggregate", "source", "binder", "additive", "test__operator")


@project_page()
def trays(request: ProjectRequest, project: Project) -> HttpResponse:
    typed = posted(request)
    form = BlindEntryForm(typed, initial={"operators": recording.blind_operators(project)})
    if form.is_valid():
        recording.set_blind_operators(project, form.cleaned_data["operators"])
        messages.success(request, "Saved. It holds for photos added from now on.")
        return redirect("coating", project.pk)
    search = request.GET.get("q", "").replace("\0", "")[:200]
    found = current_trays(project).filter(_matching(search)).prefetch_related("estimates")
    named = project.trays.exclude(aggregate="").order_by().values_list("aggregate", "source")
    sent = project.submissions.filter(method=SPEC.name, result__isnull=True).select_related("job")
    lately = sent.filter(job__created_at__gt=timezone.now() - REFUSAL_SHOWN_FOR)
    context = {
        "project": project,
        "page": Paginator(found, PAGE_SIZE).get_page(request.GET.get("page")),
        "search": search,
        "unread": lately.exclude(job__state=Job.State.CANCELLED)[:MOST_UNREAD],
        "form": form,
        "bare_photos": project.bare_photos.all(),
        "named": list(named.distinct()[:200]),
    }
    return render(request, "coating/trays.html", context)


@project_page(Role.TECHNICIAN, Role.TECHNICIAN)
@require_POST
def remove_bare_photo(request: ProjectRequest, project: Project, photo_id: int) -> HttpResponse:
    bare.remove_bare_photo(get_object_or_404(project.bare_photos, pk=photo_id), request.user)
    messages.success(request, "Removed. That aggregate's trays are being read without it.")
    return redirect("coating", project.pk)


def _matching(search: str) -> Q:
    def anywhere(word: str) -> Q:
        return Q(*((f"{name}__icontains", word) for name in SEARCHED), _connector=Q.OR)

    return Q(*map(anywhere, search.split()[:10]))
