from allauth.account import views as allauth
from django.urls import include, path

from roadqa.accounts.api import account as account_api
from roadqa.accounts.api import organisations as organisation_api
from roadqa.accounts.api.installation import InstallationSettings
from roadqa.accounts.models import OrganisationInvitation
from roadqa.accounts.pages import account, installation, join, organisations, setup

_own = [
    path("", account.account, name="account"),
    path("login/", allauth.login, name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path("password/", allauth.password_change, name="account_change_password"),
    path("password/reset/", account.forgotten_password, name="account_reset_password"),
    path("password/reset/sent/", allauth.password_reset_done, name="account_reset_password_done"),
    path(
        "password/reset/<slug:uidb36>/<str:key>/",
        allauth.PasswordResetFromKeyView.as_view(success_url="/"),
        name="account_reset_password_from_key",
    ),
    path("tokens/", account.tokens, name="account-tokens"),
    path("tokens/<int:token_id>/revoke/", account.revoke_token, name="account-token-revoke"),
]
_organisation = [
    path("", organisations.members, name="organisation"),
    path("edit/", organisations.edit, name="organisation-edit"),
    path("members/<int:user_id>/owner/", organisations.set_owner, name="member-owner"),
    path("members/<int:user_id>/remove/", organisations.remove_member, name="member-remove"),
    path("invitations/<int:invitation_id>/revoke/", organisations.revoke, name="invitation-revoke"),
]
_installation = [
    path("", installation.installation_settings, name="installation-settings"),
    path("people/", installation.people, name="installation-people"),
    path("people/<int:user_id>/reset/", installation.make_reset_link, name="person-reset-link"),
    path("people/<int:user_id>/standing/", installation.change_standing, name="person-standing"),
]
pages = [
    path("setup/<str:secret>/", setup.setup, name="setup"),
    path(
        "join/organisation/<str:secret>/",
        join.join,
        {"kind": OrganisationInvitation},
        name="organisation-join",
    ),
    path("accounts/", include(_own)),
    path("organisations/", organisations.organisation_list, name="organisations"),
    path("organisations/<int:organisation_id>/", include(_organisation)),
    path("installation/", include(_installation)),
]

_organisation_api = [
    path("", organisation_api.OrganisationDetail.as_view(), name="api-organisation"),
    path("members/", organisation_api.Members.as_view(), name="api-members"),
    path("members/<int:user_id>/", organisation_api.Member.as_view(), name="api-member"),
    path("invitations/", organisation_api.Invitations.as_view(), name="api-invitations"),
    path(
        "invitations/<int:invitation_id>/",
        organisation_api.Invitation.as_view(),
        name="api-invitation",
    ),
]
api = [
    path("me/", account_api.Me.as_view(), name="api-me"),
    path("installation/", InstallationSettings.as_view(), name="api-installation"),
    path("tokens/", account_api.Tokens.as_view(), name="api-tokens"),
    path("tokens/<int:token_id>/", account_api.Token.as_view(), name="api-token"),
    path("organisations/", organisation_api.Organisations.as_view(), name="api-organisations"),
    path("organisations/<int:organisation_id>/", include(_organisation_api)),
]
