import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from roadqa.interlab.models import Consortium
from roadqa.storage.stores import the_store
from roadqa.uploads.store import store_upload
from tests.coating.trays import photographed
from tests.fixtures.consortia import add_laboratory
from tests.interlab.pooling import (
    HEADER,
    exported,
    get,
    imported,
    post,
    prepared,
    previewed,
    records,
    rows,
    shared,
)
from workers.formats.xlsx_output import Sheet, workbook_of


@pytest.fixture
def abroad(db):
    return add_laboratory(Consortium.objects.create(name="Another installation"), "foreign", True)


def test_faults_name_their_row_and_cell_and_the_rest_can_be_shared(labs):
    content = rows(60, "<0.5", "good", 120, "") + rows(70, aggregate="") + rows("62,5")
    preview = previewed(labs[0], content)
    faults = {each["row"]: each["message"] for each in preview["faults"]}
    assert faults[3] == 'Coverage (%) is "<0.5". Give one number from 0 to 100.'
    assert faults[7] == "Aggregate is empty. Fill it in."
    assert list(faults) == [3, 4, 5, 6, 7, 8]
    assert shared(labs[0], preview)["record_count"] == 1


@pytest.mark.parametrize(
    "content",
    [
        b"Our results\n\nROCK TYPE;bitumen;Standard;Time (min);Date;Stripped (%)\n"
        b"Granite;50/70;en 12697-11;1440;31.12.2021;37,5\n\nMean;;;;;37,5\n",
        workbook_of(
            Sheet(
                "Results",
                [
                    "Aggregate",
                    "Binder",
                    "Procedure",
                    "On the rollers\uff08h\uff09",
                    "Year",
                    "Coverage",
                ],
                [["Granite", "50/70", "Rolling bottle (EN 12697-11)", "24 h", 2021, "62.5 %"]],
            )
        ),
    ],
    ids=["semicolons", "workbook"],
)
def test_tables_as_people_save_them_give_the_same_record(labs, content):
    imported(labs[0], content, name="saved")
    (record,) = records(labs[1])
    facts = ("procedure", "conditioning_h", "year", "coverage_pct", "scale")
    expected = ["Rolling bottle (EN 12697-11)", 24, 2021, 62.5, "en_12697_11"]
    assert [record[name] for name in facts] == expected


def test_grades_stay_on_their_scale_and_indicative_rows_never_pool(labs):
    content = (
        "Aggregate,Binder,Procedure,Grade,Basis\nGranite,50/70,ČSN 73 6161,Good,measured\n"
        "Granite,50/70,JTG E20 T0616,4,measured\nGranite,50/70,JTG E20 T0616,7,measured\n"
        "Granite,50/70,JTG E20 T0616,5,indicative\n"
    )
    result = imported(labs[0], content.encode(), name="grades.csv")
    assert [each["row"] for each in result["faults"]] == [4, 5]
    assert {(it["rating"], it["grade"]) for it in records(labs[0])} == {("good", 3), ("4", 4)}


def test_a_second_import_adds_only_what_is_new_and_keeps_equal_replicates(labs):
    first, again = previewed(labs[0], rows(60, 60)), previewed(labs[0], rows(60, 60, 60, 70))
    shared(labs[0], first)
    assert shared(labs[0], again)["duplicate_count"] == 2
    assert len(records(labs[0])) == 4


@pytest.mark.parametrize("ending", ["csv", "xlsx", "zip"])
def test_an_export_imports_elsewhere_once_and_keeps_text_as_text(labs, abroad, ending):
    imported(labs[1], rows(60, aggregate="=1+1") + rows(70, additive="Amine,0.3"), is_named=True)
    content, name = exported(labs[0], ending), f"export.{ending}"
    assert ending != "csv" or b",'=1+1," in content
    imported(abroad, content, name=name, is_named=True)
    for ours, theirs in zip(records(labs[0]), records(abroad), strict=True):
        assert theirs.pop("laboratory") == "Eastern laboratory (through Foreign laboratory)"
        assert theirs.items() <= ours.items()
    for lab in (abroad, labs[2]):
        again = previewed(lab, content, name=name, is_named=True)
        assert (again["record_count"], again["duplicate_count"]) == (0, 2)


def test_an_old_archive_does_not_bring_back_what_was_withdrawn(labs):
    contribution = imported(labs[1], rows(60))
    content = exported(labs[0], "zip")
    post(labs[1], f"contributions/{contribution['id']}/withdraw/")
    assert previewed(labs[0], content, name="old.zip")["record_count"] == 0


def test_an_archive_s_ids_and_paths_are_not_trusted(labs, abroad, settings):
    imported(labs[0], rows(60))
    line = zipfile.ZipFile(io.BytesIO(exported(labs[0], "zip"))).read("records.jsonl")
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("roadqa-pool.json", '{"format": 1}')
        archive.writestr(
            "records.jsonl", line.replace(records(labs[0])[0]["record"].encode(), b"../x")
        )
        archive.writestr("images/../x/photo.jpg", "text")
    preview = previewed(abroad, stream.getvalue(), name="a.zip", is_named=True, with_images=True)
    assert (preview["record_count"], preview["fault_count"]) == (0, 1)
    assert not [it for it in the_store().entries() if it.name.endswith("photo.jpg")]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", b"Aggregate,Coverage\nGranite,60\n", "no column headed Binder"),
        ("a.csv", b"Aggregate,Binder,Coverage\nGranite,50/70,60\n", "no Procedure column"),
        ("a.csv", b"Aggregate,Binder,Procedure,Coverage\nGranite,B,P,0.85\n", "may mean 85 %"),
        ("a.csv", b"Record,Aggregate,Binder,Procedure,Coverage\n1,G,B,P,0.85\n", "may mean 85 %"),
        ("a.zip", b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(labs, name, content, words):
    refused = previewed(labs[0], content, name=name)
    assert refused["state"] == "refused"
    assert words in refused["problem"]
    assert get(labs[0], "records/")["count"] == 0


def test_the_pages_import_share_show_and_withdraw(labs, run_jobs):
    lab = labs[1]
    content = HEADER + rows(60, aggregate="<b>Granite") + rows(80, 90, additive="Amine,0.3")
    sent = {"file": SimpleUploadedFile("a.csv", content.encode()), "is_named": "code"}
    own = lab.pages.post(lab.url("contributions/import/"), sent).url
    run_jobs()
    assert b"3 records" in lab.pages.get(own).content
    lab.pages.post(own, {"action": "share"})
    page = labs[0].pages.get(lab.url(), {"year_from": "soon"}).content
    assert b"&lt;b&gt;Granite" in page
    assert b"Year from: A valid integer" in page
    lab.pages.post(own, {"action": "withdraw", "records": records(lab)[0]["record"]})
    assert sorted(each["coverage_pct"] for each in records(labs[0])) == [80, 90]


def test_a_large_file_comes_as_an_upload_of_the_laboratory_s_own(labs):
    content = (HEADER + rows(60)).encode()
    upload, _ = store_upload(labs[1].project, "a.csv", content, labs[1].owner)
    assert post(labs[0], "imports/", upload=upload.pk).json()["error"]["code"] == "no_file"
    assert prepared(labs[1], post(labs[1], "imports/", upload=upload.pk))["record_count"] == 1
    assert not labs[1].project.uploads.exists(), "the project's viewers could download it"


def test_an_upload_that_the_project_uses_is_kept(labs):
    photographed(labs[1].project, labs[1].owner)
    upload = labs[1].project.uploads.first()
    assert post(labs[1], "imports/", upload=upload.pk).status_code == 202
    assert labs[1].project.uploads.filter(pk=upload.pk).exists()


def test_a_code_that_would_be_refused_is_not_offered(abroad):
    page = abroad.pages.get(abroad.url("contributions/import/")).text
    assert "By name" in page
    assert "Under our code" not in page
    assert " checked" not in page


@pytest.mark.parametrize(
    ("headings", "cells", "treatment"),
    [
        ("Coverage (24 h)", "60", "No additive"),
        ("Coverage after 24 h (%)", "60", "No additive"),
        ("Immersion time,Anti-strip agent,Coverage", "24 h,Amine,60", "Amine, dose not stated"),
        ("Time (h),Adhesion agent type,Agent dose,,Coverage", "24,Amine,0.3,,60", "Amine, 0.3 %"),
    ],
)
def test_a_time_or_an_additive_is_found_however_it_is_headed(labs, headings, cells, treatment):
    content = f"Aggregate,Binder,Procedure,{headings}\nGranite,50/70,EN 12697-11,{cells}\n"
    imported(labs[0], content.encode(), name="ours.csv")
    found = [(it["conditioning_h"], it["treatment"], it["coverage_pct"]) for it in records(labs[0])]
    assert found == [(24, treatment, 60)]
