import subprocess
import sys

from roadqa.cli.sending.parcels import parcels_of


def test_it_starts_without_the_server_s_libraries():
    check = "import sys, roadqa.cli.send; print({'django', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


def test_a_folder_gives_its_files_with_each_shapefile_as_one(tmp_path):
    for name in ("A1.SHP", "a1.dbf", "A1.qix", "B2.dbf", "run.csv", ".DS_Store", "~$sand.xlsx"):
        (tmp_path / name).touch()
    parcels = [[path.name for path in parcel] for parcel in parcels_of([tmp_path])]
    assert parcels == [["A1.SHP", "a1.dbf"], ["B2.dbf"], ["run.csv"]]
