import pytest
from django.core.exceptions import ValidationError
from django.http import FileResponse

from roadqa.accounts.content_policy import add_policy
from roadqa.accounts.models import Installation
from tests.fixtures.people import signed_in


def directives(response):
    parts = (part.split() for part in response["Content-Security-Policy"].split(";"))
    return {name: sources for name, *sources in parts}


@pytest.mark.parametrize("path", ["/", "/accounts/login/", "/nowhere/", "/api/v1/me/", "/healthz"])
def test_every_answer_is_confined_to_this_site(manager, path):
    response = signed_in(manager).get(path)
    assert not any(word in response["Content-Security-Policy"] for word in ("unsafe", "http", "*"))
    for name in ("object-src", "base-uri", "frame-ancestors"):
        assert directives(response)[name] == ["'none'"]
    assert directives(response)["form-action"] in (["'self'"], ["'none'"])


def test_a_basemap_s_hosts_give_data_while_it_is_on_and_never_scripts(manager):
    client, style = signed_in(manager), "https://Maps.example.org:8443/style.json?key=1"
    hosts = "*.cdn.example.org, http://tiles.example.org/{z}"
    Installation.current().change(basemap="style", basemap_url=style, basemap_hosts=hosts)
    policy = directives(client.get("/"))
    outside = [
        "http://tiles.example.org",
        "https://*.cdn.example.org",
        "https://maps.example.org:8443",
    ]
    assert (policy["connect-src"], policy["script-src"]) == (["'self'", *outside], ["'self'"])
    for basemap, outside in {
        "openstreetmap": ["https://tile.openstreetmap.org"],
        "none": [],
    }.items():
        Installation.current().change(basemap=basemap)
        assert directives(client.get("/"))["connect-src"] == ["'self'", *outside]


@pytest.mark.parametrize("hosts", ["*", "*.org", "a.example; script-src 'unsafe-inline'", "data:"])
def test_other_hosts_cannot_widen_the_policy(db, hosts):
    style = {"basemap": "style", "basemap_url": "https://maps.example.org/style.json"}
    with pytest.raises(ValidationError):
        Installation.current().change(**style, basemap_hosts=hosts)


@pytest.mark.parametrize("name", ["page.html", "drawing.svg", "script.js"])
def test_a_file_can_never_run_as_a_page(rf, tmp_path, name):
    (tmp_path / name).write_text("<script>alert(1)</script>")
    with (tmp_path / name).open("rb") as file:
        policy = directives(add_policy(lambda request: FileResponse(file))(rf.get("/")))
    assert (policy["default-src"], policy["sandbox"]) == (["'none'"], ["allow-downloads"])
