from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command

from roadqa import environment
from tests.fixtures.server import Server


def test_processes_that_start_together_get_one_secret_key(tmp_path):
    with ThreadPoolExecutor(8) as threads:
        [key] = set(threads.map(environment.secret_key, [tmp_path / "secret.key"] * 8))
    assert len(key) >= 50
    assert environment.secret_key(tmp_path / "other.key") != key


def test_the_public_url_is_written_as_browsers_write_an_origin():
    assert environment.public_url("HTTPS://QA.example.org:443/") == "https://qa.example.org"
    assert environment.public_url("http://qa.example.org:8080") == "http://qa.example.org:8080"


@pytest.mark.parametrize("url", ["qa.example.org", "https://example.org/qa", "ftp://example.org"])
def test_a_public_url_that_cannot_work_is_refused(url):
    with pytest.raises(ImproperlyConfigured, match="ROADQA_URL"):
        environment.public_url(url)


def test_mail_is_encrypted_unless_the_url_says_otherwise():
    mail = environment.email("smtp://qa%40example.org:p%2Fw@mail.example.org")
    assert (mail["EMAIL_HOST_USER"], mail["EMAIL_HOST_PASSWORD"]) == ("qa@example.org", "p/w")
    assert (mail["EMAIL_PORT"], mail["EMAIL_USE_TLS"]) == (587, True)
    assert not environment.email("smtp+plain://mail.example.org")["EMAIL_USE_TLS"]


def test_one_https_url_sets_hosts_origins_and_cookies(tmp_path):
    lines = Server(tmp_path, ROADQA_URL="https://qa.example.org").command("diffsettings").stdout
    assert "ALLOWED_HOSTS = ['qa.example.org', " in lines
    assert "CSRF_TRUSTED_ORIGINS = ['https://qa.example.org']" in lines
    assert "SESSION_COOKIE_SECURE = True" in lines
    assert "DEBUG = True" not in lines


def test_a_wrong_variable_stops_the_server_with_a_sentence(tmp_path):
    done = Server(tmp_path, DATABASE_URL="mysql:///roadqa").command("serve", "--port", 0)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: DATABASE_URL must start with postgresql://")


def test_every_change_of_a_model_has_its_migration(db):
    call_command("makemigrations", check=True, dry_run=True)


def test_the_api_describes_itself_without_a_warning(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")
    assert "/api/v1/projects/{project_id}/uploads/tus/" in (tmp_path / "schema.yaml").read_text()
