from allauth.account import views as allauth
from django.urls import include, path

from roadqa.accounts.api import account as account_api
from roadqa.accounts.api import organisations as organisation_api
from roadqa.accounts.api import people as people_api
from roadqa.accounts.api.installation import InstallationSettings
from roadqa.accounts.models import OrganisationInvitation
from roadqa.accounts.pages import (
    account,
    installation,
    join,
    organisations,
    setup,
    single_sign_on,
    two_step,
)

_own = [
    path("", account.account, name="account"),
    path("login/", allauth.login, name="account_login"),
    path("login/code/", two_step.give_code, name="sign-in-code"),
    path("login/link/", single_sign_on.link_account, name="sign-in-link"),
    path("login/two-step/", two_step.set_up_at_the_door, name="sign-in-set-up"),
    path("sso/", single_sign_on.start, name="sso-start"),
    path("sso/callback/", single_sign_on.callback, name="sso-callback"),
    path("sso/welcome/", single_sign_on.welcome, name="sso-welcome"),
    path("sso/unlink/", single_sign_on.unlink, name="sso-unlink"),
    path("sign-in/", two_step.own_sign_in, name="account-sign-in"),
    path("sign-in/two-step/", two_step.set_up, name="account-two-step"),
    path("logout/", allauth.logout, name="account_logout"),
    path("password/", account.change_password, name="account_change_password"),
    path("password/reset/", account.forgotten_password, name="account_reset_password"),
    path("password/reset/sent/", allauth.password_reset_done, name="account_reset_password_done"),
    path(
        "password/reset/<slug:uidb36>/<str:key>/",
        account.set_password,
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
    path("sign-in/", installation.sign_in_settings, name="installation-sign-in"),
    path("people/<int:user_id>/remove/", installation.remove, name="person-remove"),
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
_people_api = [
    path("", people_api.People.as_view(), name="api-people"),
    path("<int:user_id>/", people_api.Person.as_view(), name="api-person"),
    path("<int:user_id>/two-step/", people_api.SecondFactor.as_view(), name="api-person-two-step"),
    path("<int:user_id>/sso/", people_api.ProviderLink.as_view(), name="api-person-sso"),
]
api = [
    path("people/", include(_people_api)),
    path("me/", account_api.Me.as_view(), name="api-me"),
    path("installation/", InstallationSettings.as_view(), name="api-installation"),
    path("tokens/", account_api.Tokens.as_view(), name="api-tokens"),
    path("tokens/<int:token_id>/", account_api.Token.as_view(), name="api-token"),
    path("organisations/", organisation_api.Organisations.as_view(), name="api-organisations"),
    path("organisations/<int:organisation_id>/", include(_organisation_api)),
]
