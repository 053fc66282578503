import shlex
import sqlite3
from contextlib import closing

from django.db.migrations.loader import MigrationLoader

from roadqa.backup.versions import known_steps

# As it was before there were non-conformances.
OLDER = ("migrate", "acceptance", "0002_reports", "-v0")
LATER_TABLE = "acceptance_nonconformance"
FAILING_UPGRADES = """
from unittest import mock
from roadqa.backup import upgrading
days = (dt.datetime(2030, 1, day) for day in itertools.count(1))
upgrading.timezone = mock.Mock(now=lambda: next(days))
for schema in (1, 2, 3, 4, 4, 4):
    upgrading._keep_copy(schema)
"""


def tables_in(path):
    with closing(sqlite3.connect(path)) as database:
        return {name for (name,) in database.execute("SELECT name FROM sqlite_master")}


def test_an_older_database_is_backed_up_as_it_is_upgraded_and_put_back(source, target, tmp_path):
    source.succeed(*OLDER)
    source.succeed("backup", "--out", tmp_path / "older.zip")
    source.succeed("verify")
    assert LATER_TABLE not in tables_in(source.database)

    target.succeed("restore", tmp_path / "older.zip")
    assert target.contents() == source.first_contents

    said = source.succeed("migrate", "-v0")
    assert LATER_TABLE in tables_in(source.database)
    _, *going_back = shlex.split(said.splitlines()[-1])
    source.succeed(*going_back)
    assert LATER_TABLE not in tables_in(source.database)

    copies = source.data_dir / "before-upgrade"
    for copy in copies.iterdir():
        copy.unlink()
    source.inside("setup_django(None)", "from roadqa.cli.installation import setup_django")
    assert [LATER_TABLE in tables_in(copy) for copy in copies.iterdir()] == [False]
    assert source.contents() == source.first_contents


def test_a_start_with_nothing_to_migrate_copies_nothing(source):
    source.succeed("migrate", "-v0")
    assert not (source.data_dir / "before-upgrade").exists()


def test_repeated_attempts_do_not_push_out_earlier_copies(source):
    source.inside("None", before=FAILING_UPGRADES)
    names = sorted(path.name for path in (source.data_dir / "before-upgrade").iterdir())
    kept = [(2, 2), (3, 3), (6, 4)]
    assert names == [f"2030-01-0{day}-000000-schema-{schema}.sqlite3" for day, schema in kept]


def test_older_code_refuses_a_newer_database(source):
    later = "INSERT INTO django_migrations VALUES (9999, 'later_app', '0001_initial', '2030-01-01')"
    source.inside("None", before=f"connection.cursor().execute({later!r})")
    untouched = source.database.read_bytes()
    commands = [["worker"], ["sample"], ["migrate"], ["rebuild_rollup"], ["flush", "--no-input"]]
    said = source.inside(f"[command(*it) for it in {commands}]")
    served = source.command("serve", "--port", 0)
    for status, output in [*said, (served.returncode, served.stderr)]:
        assert status == 1
        assert "upgraded by a newer RoadQA (it has had later_app.0001_initial)" in output
    assert source.database.read_bytes() == untouched


def test_every_migration_is_known_by_its_file_and_can_be_undone():
    """A restore takes an empty database back to the schema of an older backup."""
    migrations = MigrationLoader(None).disk_migrations
    assert known_steps() == set(migrations)
    assert [
        key for key, it in migrations.items() if not all(op.reversible for op in it.operations)
    ] == []
