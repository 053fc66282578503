from django.urls import URLPattern, path

from roadqa.workspace.home import views

pages = [path("", views.home, name="home")]
api: list[URLPattern] = []
