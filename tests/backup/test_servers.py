"""Between SQLite with a folder, and PostgreSQL with a bucket."""

import hashlib
import os
import re
import subprocess
import sys
from contextlib import ExitStack

import psycopg
import pytest
from django.db import connection

from tests.backup.installations import (
    Installation,
    assert_is_an_instant_between,
    assert_is_usable,
    backup_under_load,
)
from tests.fixtures.buckets import needs_bucket, new_storage_url
from tests.fixtures.server import services, wait_until

pytestmark = [
    pytest.mark.django_db(transaction=True),
    needs_bucket,
    pytest.mark.skipif(
        not os.environ.get("ROADQA_TEST_DATABASE_URL"), reason="run under .ci/with-servers"
    ),
]

# PostgreSQL moves the casts in a condition about when it reads its own definition back.
SCHEMA = r"""
SELECT regexp_replace(indexdef, '::text(\[\])?|[()]', '', 'g') FROM pg_indexes
WHERE schemaname = 'public'
UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'
UNION ALL SELECT tgname || tgenabled::text FROM pg_trigger WHERE NOT tgisinternal
UNION ALL SELECT viewname FROM pg_views WHERE schemaname = 'gis'
ORDER BY 1
"""
WITH_NULS = r"""
Mix.objects.create(project_id=1, name="a\0b")
Analysis.objects.update(notes={"a": "\0"})
"""
WAITING = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"


def query(installation, statement):
    with psycopg.connect(installation.environment["DATABASE_URL"]) as session:
        return session.execute(statement).fetchall()


@pytest.fixture(scope="module")
def on_servers(tmp_path_factory, django_db_setup):
    """A migrated one is a copy of the tests' own database, which nobody may be connected to."""
    with ExitStack() as databases:

        def make(*, is_migrated=True, **more):
            connection.close()
            connection.close_pool()
            template = connection.settings_dict["NAME"] if is_migrated else "template1"
            variables = databases.enter_context(services(template))
            return Installation(tmp_path_factory.mktemp("servers"), **variables, **more)

        yield make


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("embedded"))
    installation.token = installation.inside("fill()")
    return installation


def test_backups_under_load_pass_between_both_databases(embedded, on_servers, tmp_path):
    before, after = backup_under_load(embedded, tmp_path / "sqlite.zip")
    first = on_servers(is_migrated=False, STORAGE_URL=new_storage_url())
    done = first.command("restore", tmp_path / "sqlite.zip")
    assert done.returncode == 0, done.stderr
    assert_is_an_instant_between(first.contents(), before, after)
    assert not (first.data_dir / "files").exists()

    before, after = backup_under_load(first, tmp_path / "postgresql.zip")
    second, third = on_servers(), Installation(tmp_path)
    migrated = query(second, SCHEMA)
    restored = []
    for target in (second, third):
        target.succeed("restore", tmp_path / "postgresql.zip")
        restored.append(target.contents())
        assert_is_an_instant_between(restored[-1], before, after)
    assert restored[0] == restored[1]
    assert query(first, SCHEMA) == query(second, SCHEMA) == migrated
    for target in (second, third):
        assert_is_usable(target, embedded.token)
    same_instant = "Project.objects.filter(created_at=Project.objects.get().created_at).count()"
    assert third.inside(same_instant) == 1

    _replaces_with_an_older_backup(second, third, tmp_path)
    assert query(second, SCHEMA) == migrated


def _replaces_with_an_older_backup(target, source, tmp_path):
    wanted, held = source.contents(), target.contents()
    source.succeed("migrate", "acceptance", "0002_reports", "-v0")
    source.succeed("backup", "--out", tmp_path / "older.zip")
    assert "already holds data" in target.fail("restore", tmp_path / "older.zip")
    with psycopg.connect(target.environment["DATABASE_URL"]):
        assert "seems to be running" in target.fail("restore", tmp_path / "older.zip", "--replace")
    said = target.succeed("restore", tmp_path / "older.zip", "--replace")
    assert target.contents() == wanted
    source.succeed("restore", re.search("kept in (.*)", said)[1], "--replace")
    assert source.contents() == held


def test_a_move_copies_everything_and_leaves_the_source(embedded, on_servers):
    wanted = embedded.inside("contents()", before=WITH_NULS)
    files = [path for path in embedded.data_dir.rglob("*") if path.is_file()]
    hashes = {path: hashlib.sha256(path.read_bytes()).digest() for path in files}
    servers = on_servers(STORAGE_URL=new_storage_url())

    done = servers.command("move", "--data", embedded.data_dir)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"ROADQA_SECRET_KEY  the one line of {embedded.data_dir}/secret.key" in done.stdout
    assert hashes == {path: hashlib.sha256(path.read_bytes()).digest() for path in files}
    assert done.stderr.count("became U+FFFD") == 1 + len(wanted["results.Analysis"])
    wanted["projects.Mix"]["2"]["name"] = "a\ufffdb"
    for analysis in wanted["results.Analysis"].values():
        analysis["notes"] = {"a": "\ufffd"}
    assert servers.contents() == wanted
    assert "already holds data" in servers.command("move", "--data", embedded.data_dir).stderr
    stale = embedded.command("backup", "--out", embedded.data_dir.with_name("stale.zip"))
    assert stale.returncode == 1
    assert "Set DATABASE_URL and STORAGE_URL" in stale.stderr

    _migrates_only_under_the_lock(servers)


def _migrates_only_under_the_lock(servers):
    command = [sys.executable, "-m", "roadqa", "migrate", "-v0", "--skip-checks"]
    with psycopg.connect(servers.environment["DATABASE_URL"]) as other_machine:
        other_machine.execute("SELECT pg_advisory_lock(hashtext('roadqa migrations'))")
        process = subprocess.Popen(command, env=servers.environment)
        wait_until(lambda: query(servers, WAITING) != [(0,)])
        assert process.poll() is None
    assert process.wait(120) == 0
