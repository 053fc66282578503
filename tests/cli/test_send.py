import shlex
import subprocess
import sys

from roadqa.cli.sending.parcels import parcels_of
from roadqa.cli.summary import refusal_text
from workers.refusals import Refusal


def test_it_starts_without_the_server_s_libraries():
    check = "import sys, roadqa.cli.send; print({'django', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


def test_a_folder_gives_its_files_with_each_shapefile_as_one(tmp_path):
    for name in ("A1.SHP", "a1.dbf", "A1.qix", "B2.dbf", "run.csv", ".DS_Store", "~$sand.xlsx"):
        (tmp_path / name).touch()
    parcels = [[path.name for path in parcel] for parcel in parcels_of([tmp_path])]
    assert parcels == [["A1.SHP", "a1.dbf"], ["B2.dbf"], ["run.csv"]]


def test_a_suggestion_can_be_pasted_into_a_shell():
    line = refusal_text(Refusal("any", "No.", {"name": "A1 (north)", "step_mm": 0.5})).splitlines()[
        1
    ]
    assert shlex.split(line) == ["Try:", "--set", "name=A1 (north)", "--set", "step_mm=0.5"]
