"""GDAL, which QGIS is built on, reads a real server."""

import os
import re
import shutil
import subprocess
import uuid
from urllib.parse import urlsplit

import pytest

from tests.fixtures.roads import north_of_start

WINDOW = ["-spat", *map(str, (*north_of_start(105, -9), *north_of_start(135, 9)))]


@pytest.fixture
def surveyed(live):
    if not shutil.which("ogrinfo"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("ogrinfo is not on the PATH")
    live.django(
        "from tests.fixtures.measurements import record, sections",
        "from tests.fixtures.roads import straight_site",
        "straight_site(project)",
        "record(project, sections(range(25), site='A1', lane='R1', date='2026-05-14'))",
    )
    return live


def values(*arguments):
    command = ["ogrinfo", "-ro", *arguments, "measurement_lines"]
    environment = os.environ | {"no_proxy": "127.0.0.1"}
    said = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert (said.returncode, said.stderr) == (0, "")
    assert "Geometry: Line String" in said.stdout
    return sorted(map(float, re.findall(r"^  value \(Real\) = (.*)", said.stdout, re.M)))


def test_ogc_api_features(surveyed):
    source = ["-oo", f"USERPWD=qgis:{surveyed.token}", "-oo", "PAGE_SIZE=10"]
    source.append(f"OAPIF:{surveyed.api.base_url}ogc/")
    assert values(*source) == list(range(25))
    assert values(*WINDOW, "-where", "quantity = 'mpd_mm'", *source) == [10, 11, 12, 13]


def test_postgis_views(surveyed):
    if not (address := surveyed.server.environment.get("DATABASE_URL")):
        pytest.skip("Needs PostgreSQL.")
    name, url = f"qgis_{uuid.uuid4().hex}", urlsplit(address)
    added = surveyed.server.command("gis_login", "add", name, "--project", surveyed.id)
    try:
        password = re.findall(r"only once: (.*)", added.stdout)[0]
        place = f"host={url.hostname} port={url.port} dbname={url.path[1:]} active_schema=gis"
        assert values(*WINDOW, f"PG:{place} user={name} password={password}") == [10, 11, 12, 13]
    finally:
        surveyed.django(
            "from roadqa.workspace.gis.postgis.logins import remove_login",
            f"remove_login({name!r})",
        )
