import csv
import io

import pytest
from python_calamine import CalamineWorkbook

from roadqa.acceptance.lots.deciding import decide
from roadqa.projects.access import Access
from tests.acceptance.lots import failing_lot, make_lot, patches
from tests.fixtures.people import api_as

ODD_NAMES = ["=1+1", "<script>", '#import "x"', "Łódź 道路"]


@pytest.fixture
def download(project, site, manager):
    lot, _ = failing_lot(site, manager)
    decide(Access(manager, project), lot, "On a joint")
    patches(site, 1.2, start_m=50)
    for at, name in enumerate(ODD_NAMES, 1):
        make_lot(site, manager, 100.0 * at, 100.0 * at + 50, name=name)
    return lambda path: api_as(manager).get(f"/api/v1/projects/{project.pk}/{path}")


def rows_of(answer):
    return list(csv.DictReader(io.StringIO(answer.getvalue().decode("utf-8-sig"))))


def test_the_list_is_exported_as_it_is_filtered(download, manager):
    (row,) = rows_of(download("lots.csv?standing=fail"))
    assert list(row.values())[:10] == [
        *("Lot 1", "A1", "R1", "", "", "0+000", "0+100", "0.0", "100.0", "Fail")
    ]
    assert "0.60 mm at 0+020 should be at least 0.80 mm" in row["reason"]
    assert "1 more test now counts" in row["data_changed"]
    assert list(row.values())[-3:] == [str(manager), "1", "On a joint"]
    assert download("lots.csv?site=first").status_code == 400


def test_names_stay_text(download, project):
    project.name = "Łódź 道路"
    project.save()
    assert [row["lot"] for row in rows_of(download("lots.csv"))][1:] == ["'=1+1", *ODD_NAMES[1:]]
    answer = download("lots.xlsx?standing=undecided")
    assert answer["Content-Disposition"].endswith("%E9%81%93%E8%B7%AF-lots.xlsx")
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(answer.getvalue())).get_sheet_by_index(0)
    assert [row[0] for row in sheet.to_python()[1:]] == ODD_NAMES
