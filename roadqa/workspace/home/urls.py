from django.urls import path

from roadqa.workspace.home import views

pages = [path("", views.home, name="home")]
api = [path("needs/", views.Needs.as_view(), name="api-needs")]
