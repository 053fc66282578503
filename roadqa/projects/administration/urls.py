from django.urls import include, path

from roadqa.accounts.pages.join import join
from roadqa.projects.administration import endpoints, people, views
from roadqa.projects.models import ProjectInvitation

_settings = [
    path("", views.general, name="project-settings"),
    path("people/", people.people, name="project-people"),
    path("people/<int:user_id>/role/", people.change_role, name="role-change"),
    path("people/<int:user_id>/remove/", people.end_role, name="role-remove"),
    path(
        "people/invitations/<int:invitation_id>/revoke/",
        people.revoke,
        name="project-invitation-revoke",
    ),
    path("mixes/", views.mixes, name="project-mixes"),
    path("mixes/<int:mix_id>/", views.edit_mix, name="mix-edit"),
    path("mixes/<int:mix_id>/delete/", views.remove_mix, name="mix-delete"),
]
pages = [
    path("projects/new/", views.new_project, name="project-new"),
    path("projects/<int:project_id>/settings/", include(_settings)),
    path("join/project/<str:secret>/", join, {"kind": ProjectInvitation}, name="project-join"),
]

_project_api = [
    path("", endpoints.ProjectDetail.as_view(), name="api-project"),
    path("roles/", endpoints.Roles.as_view(), name="api-roles"),
    path("roles/<int:user_id>/", endpoints.RoleDetail.as_view(), name="api-role"),
    path("invitations/", endpoints.Invitations.as_view(), name="api-project-invitations"),
    path(
        "invitations/<int:invitation_id>/",
        endpoints.Invitation.as_view(),
        name="api-project-invitation",
    ),
    path("mixes/", endpoints.Mixes.as_view(), name="api-mixes"),
    path("mixes/<int:mix_id>/", endpoints.MixDetail.as_view(), name="api-mix"),
]
api = [
    path("projects/", endpoints.Projects.as_view(), name="api-projects"),
    path("projects/<int:project_id>/", include(_project_api)),
]
