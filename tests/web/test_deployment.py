import subprocess
import sys

import pytest
from django.core import checks

from roadqa.web.configuration import transport
from tests.fixtures.server import CHECKOUT, Server

PUBLIC = "https://roadqa.example.org"


def test_django_s_deployment_check_is_clean(tmp_path):
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "DEBUG"]
    variables = Server(tmp_path, ROADQA_URL=PUBLIC).environment
    said = subprocess.run(command, env=variables, cwd=CHECKOUT, capture_output=True, text=True)
    assert said.stderr + said.stdout == "System check identified no issues (1 silenced).\n"


@pytest.mark.parametrize(("url", "count"), [("http://127.0.0.1:8000", 0), ("http://192.0.2.7", 4)])
def test_plain_http_is_warned_of_unless_it_stays_on_the_machine(settings, url, count):
    settings.SILENCED_SYSTEM_CHECKS = transport(url)["SILENCED_SYSTEM_CHECKS"]
    found = checks.run_checks(tags=["security"], include_deployment_checks=True)
    assert sum(not each.is_silenced() for each in found) == count


def test_plain_requests_go_to_https_except_a_monitor_s(db, settings, client):
    for name, value in transport(PUBLIC).items():
        setattr(settings, name, value)
    assert client.get("/accounts/login/").url == f"{PUBLIC}/accounts/login/"
    assert client.get("/healthz", HTTP_HOST="127.0.0.1:8000").json()["status"] == "no worker"
    proxied = client.get("/accounts/login/", HTTP_X_FORWARDED_PROTO="https")
    assert (proxied.status_code, proxied.cookies["csrftoken"]["secure"]) == (200, True)
    assert "max-age" in proxied["Strict-Transport-Security"]
