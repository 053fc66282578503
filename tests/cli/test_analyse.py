import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from roadqa.cli.analyse import analyse
from tests.workers.texture.profile.made import AMPLITUDE_MM, HEADER, table, wave


@pytest.fixture
def profile(tmp_path):
    return table(tmp_path, HEADER, *wave())


def invoke(*arguments):
    return CliRunner().invoke(analyse, [str(argument) for argument in arguments])


def test_json_is_one_object(profile):
    done = invoke("profile", profile, "--set", "reporting_length_m=2", "--json")
    result = json.loads(done.stdout)
    assert done.exit_code == 0
    assert {"method", "values", "bases", "rows", "warnings", "seconds"} <= set(result)
    assert result["values"]["mpd_mm"] == pytest.approx(AMPLITUDE_MM, abs=0.01)
    assert result["bases"] == dict.fromkeys(result["values"], "measured")
    assert len(result["rows"]) == 3


def test_the_summary_gives_units_basis_and_conversion(profile):
    words = " ".join(invoke("profile", profile).stdout.split())
    assert "Mean profile depth 1.20 mm measured" in words
    assert "Mean texture depth 1.16 mm measured 0.2 mm + 0.8·MPD (ASTM E1845)" in words
    assert "mode=continuous" in words


def test_out_holds_everything_and_no_formula(tmp_path):
    distance_mm, heights_mm = wave()
    header = "Distance (mm),@SUM left (mm),$\\right$ (mm)"
    path, out = table(tmp_path, header, distance_mm, heights_mm, heights_mm), tmp_path / "a" / "b"
    assert invoke("profile", path, "--out", out).exit_code == 0
    names = {file.name for file in out.iterdir()}
    assert names == {"result.json", "rows.csv", "profile.json", "profile.png"}
    rows = list(csv.DictReader((out / "rows.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0]["column"] == "'@SUM left (mm)"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["profile", "absent.csv"], "missing_file"),
        (["profile", "."], "missing_file"),
        (["texture", "{}"], "unknown_method"),
        (["profile", "{}", "{}"], "one_file_only"),
        (["profile", "{}", "--model", "weights"], "takes_no_model"),
        (["profile", "{}", "--set", "spike_factor=lots"], "bad_setting"),
        (["profile", "{}", "--set", "colour=red"], "bad_setting"),
        (["profile", "{}", "--out", "{}"], "cannot_write"),
    ],
)
def test_a_refusal_exits_2_with_its_cause(profile, arguments, code):
    done = invoke(*(argument.format(profile) for argument in arguments), "--json")
    assert (done.exit_code, json.loads(done.stdout)["error"]["code"]) == (2, code)


def test_a_question_shows_how_to_answer(tmp_path):
    done = invoke("profile", table(tmp_path, "Height (mm)", wave()[1]))
    assert (done.exit_code, done.stdout) == (2, "")
    assert "--set spacing_mm=VALUE" in done.stderr


def test_set_needs_a_name_and_a_value(profile):
    assert "NAME=VALUE" in invoke("profile", profile, "--set", "6").stderr


def test_neither_django_nor_matplotlib_is_imported(profile):
    command = [sys.executable, "-X", "importtime", "-m", "roadqa", "analyse", "profile", profile]
    root = Path(__file__).parents[2]
    done = subprocess.run(command, capture_output=True, text=True, cwd=root, check=True)
    assert "scipy" in done.stderr
    assert "django" not in done.stderr
    assert "matplotlib" not in done.stderr
