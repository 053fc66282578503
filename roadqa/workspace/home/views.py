from django.http import HttpResponse
from django.shortcuts import render

from roadqa.accounts.sign_in import UserRequest
from roadqa.projects.models import Project


def home(request: UserRequest) -> HttpResponse:
    projects = Project.objects.visible(request.user).select_related("organisation")
    return render(request, "workspace/home.html", {"projects": projects})
