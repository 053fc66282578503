from django.urls import path

from roadqa.notices import views

pages = [
    path("notices/", views.notices, name="notices"),
    path("notices/bell/", views.bell, name="notice-bell"),
    path("notices/email/", views.mail, name="notice-mail"),
    path("notices/<int:notice_id>/", views.follow, name="notice"),
]
api = [
    path("notices/", views.Notices.as_view(), name="api-notices"),
    path("notices/read/", views.Read.as_view(), name="api-notices-read"),
    path("notices/email/", views.MailChoice.as_view(), name="api-notice-mail"),
]
