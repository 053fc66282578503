from django.db.models import F, Func, OuterRef, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import render

from roadqa.accounts.sign_in import UserRequest
from roadqa.projects.access import role_of
from roadqa.projects.models import Project, Site
from roadqa.results.models import Analysis, Test


def home(request: UserRequest) -> HttpResponse:
    standing = Test.objects.exclude(analysis__state=Analysis.State.RETRACTED)
    projects = Project.objects.visible(request.user).select_related("organisation")
    projects = projects.annotate(site_count=_count(Site.objects.all()), test_count=_count(standing))
    context = {
        "cards": [(project, role_of(request.user, project)) for project in projects],
        "is_member": request.user.memberships.exists(),
        "has_sample": any(project.is_sample for project in projects),
    }
    return render(request, "workspace/home.html", context)


def _count(rows: QuerySet) -> Subquery:
    """Joining two counted tables would multiply their rows."""
    own = rows.filter(project=OuterRef("pk")).order_by()
    return Subquery(own.values(count=Func(F("pk"), function="COUNT")))
