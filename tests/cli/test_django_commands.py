import re
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from roadqa.cli import main

DOCS = Path(__file__).parents[2] / "docs"


def test_django_s_commands_take_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "roadqa.settings")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "secret.key").write_text("key")
    command = [sys.executable, "-m", "roadqa", "diffsettings", "--data", tmp_path / "elsewhere"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert f"DATA_DIR = {(tmp_path / 'elsewhere').resolve()!r}" in printed


def test_a_mistyped_command_leaves_no_folder_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "roadqa.settings")
    command = [sys.executable, "-m", "roadqa", "verfy", "--data", tmp_path / "new"]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ended.returncode == 2
    assert "Did you mean verify?" in ended.stderr
    assert not (tmp_path / "new").exists()


def test_the_help_lists_every_command_that_the_manual_names():
    manual = "".join(page.read_text() for page in DOCS.glob("*.md"))
    named = set(re.findall(r"(?:`|^ +|^)roadqa ([a-z_]+)", manual, re.MULTILINE))
    listed = re.findall(r"^  ([a-z_]+)  ", CliRunner().invoke(main, "--help").output, re.MULTILINE)
    assert {"serve", "gis_login"} <= named <= set(listed)
