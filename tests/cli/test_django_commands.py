import subprocess
import sys


def test_django_s_commands_take_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "roadqa.settings")
    command = [sys.executable, "-m", "roadqa", "diffsettings", "--data", tmp_path / "elsewhere"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert f"DATA_DIR = {(tmp_path / 'elsewhere').resolve()!r}" in printed
