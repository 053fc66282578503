from django.conf import settings
from django.db import connection
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project
from roadqa.workspace.gis.models import Login
from roadqa.workspace.gis.ogc.describing import COLLECTIONS


@project_page()
def connect_gis(request: ProjectRequest, project: Project) -> HttpResponse:
    context = {
        "project": project,
        "address": settings.PUBLIC_URL + reverse("api-ogc", args=[project.pk]),
        "collections": COLLECTIONS.values(),
        "has_postgis": connection.vendor == "postgresql",
        "logins": Login.objects.filter(user=request.user),
    }
    return render(request, "gis/connect.html", context)
