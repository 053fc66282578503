"""Real installations that are not serving. Commands run in copies of one loaded Django."""

import threading
from collections import Counter
from pathlib import Path

from tests.backup.inside import LENGTHS_A_TEST
from tests.fixtures.server import DATABASE_FILE, Server, migrated_database, wait_until

ONLY_ADDED_TO = (
    *("results.Measurement", "results.Test", "results.Analysis", "results.Act"),
    *("accounts.User", "accounts.ApiToken", "projects.Project", "projects.Site"),
)


class Installation(Server):
    def __init__(self, folder, **environment):
        super().__init__(folder, DJANGO_SETTINGS_MODULE="tests.jobs.settings", **environment)
        self.environment["CONSOLE_IMPORTS"] = "tests.backup.inside roadqa.backup.moving roadqa.urls"
        self.data_dir.mkdir(parents=True)
        self.database = self.data_dir / DATABASE_FILE
        if "DATABASE_URL" not in environment:
            self.database.write_bytes(migrated_database())
        self._is_open = False

    def inside(self, expression, before=""):
        if not self._is_open:
            # The first snippet opens the installation as `serve` does, and so keeps a restore out.
            self._is_open = self.django("result = True")
        return self.django(f"from tests.backup.inside import *\n{before}\nresult = {expression}")

    def run(self, *arguments, before=""):
        return self.inside(f"command(*{list(map(str, arguments))!r})", before)

    def succeed(self, *arguments, before=""):
        status, output = self.run(*arguments, before=before)
        assert status == 0, output
        return output

    def fail(self, *arguments, before=""):
        status, output = self.run(*arguments, before=before)
        assert status != 0, output
        return output

    def contents(self):
        return self.inside("contents()")


def backup_under_load(source, out):
    """Gives what the source held before it, and once the writers had stopped."""
    stop, before, errors = f"{out}.stop", source.contents(), []
    writers = threading.Thread(
        target=lambda: errors.append(source.inside(f"write_until({stop!r})"))
    )
    writers.start()
    try:
        added = Path(f"{stop}.add_a_test")
        wait_until(added.exists)
        done = source.command("backup", "--out", out)
        # The test that was under way may be in the backup. The one after it cannot be.
        for _ in range(2):
            added.unlink()
            wait_until(added.exists)
    finally:
        Path(stop).touch()
        writers.join()
    assert (done.returncode, errors) == (0, [[]]), done.stdout + done.stderr
    return before, source.contents()


def assert_is_an_instant_between(restored, before, after):
    for table in (*ONLY_ADDED_TO, "files"):
        assert all(restored[table][key] == row for key, row in before[table].items()), table
    for table in ONLY_ADDED_TO:
        assert all(after[table][key] == row for key, row in restored[table].items()), table
    tests = restored["results.Test"]
    assert len(before["results.Test"]) < len(tests) < len(after["results.Test"])
    lengths = Counter(str(row["test_id"]) for row in restored["results.Measurement"].values())
    assert lengths == dict.fromkeys(tests, LENGTHS_A_TEST)
    for row in restored["uploads.Upload"].values():
        assert restored["files"][f"projects/1/uploads/{row['sha256']}"] == row["sha256"]
    for row in restored["results.Analysis"].values():
        plot = row["artefacts"]["plot.json"]
        assert restored["files"][f"projects/1/artefacts/{plot}"] == plot


def assert_is_usable(installation, token):
    """The token signs in, the rollup counts what the table holds, and ids go on from the last."""
    assert "No faults." in installation.succeed("verify")
    api = f"APIClient(headers={{'Authorization': 'Bearer {token}'}}, SERVER_NAME='localhost')"
    layers, count, mix = installation.inside(
        f"{api}.get('/api/v1/projects/1/layers/').json()['quantities'], "
        "Project.objects.get().measurements.count(), "
        "Mix.objects.create(project_id=1, name='Next').pk",
        before="from rest_framework.test import APIClient\nadd_a_test()",
    )
    assert [(layer["key"], layer["count"]) for layer in layers] == [("mpd_mm", count)]
    assert mix == 2
