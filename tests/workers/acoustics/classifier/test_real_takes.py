import json

import soundfile
from click.testing import CliRunner

from roadqa.cli.analyse import analyse
from roadqa.cli.train import train
from tests.outside_data import outside
from tests.workers.acoustics.classifier import real_takes
from workers.acoustics.classifier.spec import LEARNER
from workers.contract import InputFile
from workers.learning.training import load_model


def run(command, *words):
    result = CliRunner().invoke(command, ["drive", *map(str, words)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_the_plain_commands_know_later_takes_and_reject_other_sounds(tmp_path):
    takes, out = real_takes.prepared(outside("audio"), tmp_path, 16_000), tmp_path / "rig.rqmodel"
    assert "Confusion matrix" in run(train, takes.folder, "--out", out)
    model = load_model(LEARNER, InputFile.at(out))
    assert (len(takes.later), len(takes.not_tyre)) == (72, 42)
    assert real_takes.later_takes_right(model, takes) >= 0.95 * 72
    assert real_takes.clips_rejected(model, takes) >= 40

    material, path = takes.later[-1]
    soundfile.write(tmp_path / "second.flac", *soundfile.read(path, frames=15_000))
    result = json.loads(run(analyse, tmp_path / "second.flac", "--model", out, "--json"))
    assert [row["surface"] for row in result["rows"]] == [material]
    assert result["bases"]["unknown_pct"] == "indicative"
