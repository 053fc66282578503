from allauth.account import views as allauth
from django.urls import URLPattern, path

from roadqa.accounts.pages import installation, setup

pages = [
    path("setup/<str:secret>/", setup.setup, name="setup"),
    path("accounts/login/", allauth.login, name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("installation/", installation.installation_settings, name="installation-settings"),
]
api: list[URLPattern] = []
