import re

import numpy as np
import pytest

from roadqa.acceptance.lots.deciding import decide
from roadqa.acceptance.reports.drafting import issue_report
from roadqa.acceptance.reports.pdf.maps import maps_of
from roadqa.acceptance.reports.pdf.marks import Band, Spot, draw_spots
from roadqa.acceptance.reports.pdf.one_test import EVIDENCE
from roadqa.acceptance.reports.pdf.plan_view import PlanView
from roadqa.acceptance.reports.subjects import changes_of, subject_of
from roadqa.coating.recording import add_estimate
from roadqa.projects.access import Access
from roadqa.results.editing import retract_tests
from roadqa.results.registry import METHODS
from roadqa.results.review.retests import mark_retest
from tests.acceptance.lots import failing_lot, patches
from tests.acceptance.reports import drafted, issued, words_in
from tests.coating.trays import photographed
from tests.drives import roads
from tests.drives.conftest import Driver
from tests.fixtures.measurements import record, spot
from tests.fixtures.results import sine_profile, wavy_scan
from tests.fixtures.roads import north_of_start
from tests.surveys.conftest import Works, march
from workers.contract import Basis
from workers.formats.pdf.sketch import Sketch, text_width_mm
from workers.refusals import Refusal


def said_of_all(project, user, **words):
    return words_in(drafted(project, user, tests=list(project.tests.all()), **words))


def lacking(text, *phrases):
    return [phrase for phrase in phrases if phrase not in text]


def test_every_method_with_evidence_on_its_page_has_it_in_reports():
    assert {name for name, it in METHODS.items() if it.evidence_template} <= EVIDENCE.keys()


def test_a_test_report_has_the_fields_of_iso_17025(project, site, technician, send):
    details = {"station": "0+100", "lane": "R1", "direction": "increasing", "date": "2025-06-10"}
    run = send("run.csv", sine_profile(20, 1.5), details=details)
    send("core.csv", wavy_scan(), method="scan", settings={"spacing_mm": 0.5, "unit": "mm"})
    said = said_of_all(project, technician, customer="County council", remarks="Damp surface")
    assert not lacking(
        said,
        *("Report number", "Page 1 of", "Laboratory Road agency", "Customer County council"),
        *("follows the method of ISO 13473-1", "Dates of testing 10 Jun 2025", "Authorised by"),
        *("Deviations Damp surface", "no statement of conformity", "0+100.0 to 0+120.0"),
        *("MPD of each length", "The levelled surface", run.files.get().upload.sha256),
    )
    assert re.search(r"Mean profile depth 1\.[45]\d mm – measured", said)
    assert "Simulated" not in said


def test_units_bases_and_the_sample_mark_follow_the_project(project, technician):
    project.units, project.is_sample = "us", True
    project.save()
    record(project, spot(2.54, latitude=50.0, longitude=10.0), basis=Basis.INDICATIVE)
    said = said_of_all(project, technician)
    wanted = "0.100 in – indicative", "They decide nothing", "Simulated data", "on no site", " ft"
    assert not lacking(said, *wanted)
    assert " mm" not in said


def test_a_tray_held_for_blind_entry_gives_no_figure(project, technician):
    tray = photographed(project, technician, record={"aggregate": "Granite"}, held_for=2)
    add_estimate(tray, technician, "First operator", 37)
    held = said_of_all(project, technician)
    assert not lacking(held, "Granite", "held back", "There is no map")
    assert "%" not in held
    add_estimate(tray, technician, "Second operator", 41)
    assert not lacking(said_of_all(project, technician), "37 %", "39.0 %", "Yellow is bare")


def test_a_drive_has_its_levels_and_is_not_called_cpx(project, site, technician, run_jobs):
    Driver(project, technician, run_jobs).send(roads.pair())
    said = said_of_all(project, technician)
    assert not lacking(said, "CPX-style", "LAeq (dBFS)", "of each length (measured)")


def test_the_map_is_to_scale_with_north_up(project):
    corners = [north_of_start(0), north_of_start(400), north_of_start(0, 300)]
    view = PlanView(project, *np.transpose(corners))
    start, north, east = (np.array(view.at(*corner)) for corner in corners)
    assert (north - start) / view.mm_per_m == pytest.approx([0, -400], abs=0.1)
    assert (east - start) / view.mm_per_m == pytest.approx([300, 0], abs=0.1)


def test_a_site_with_no_centreline_is_drawn_straight(project, manager):
    site = Works(project, manager).site
    [pictures] = maps_of(project, [], [Band(site, None, 200, 400)])
    [strip] = pictures.pictures
    assert "no centreline" in strip.caption
    assert b">0+300<" in strip.content


def test_a_road_that_runs_north_is_turned_to_cross_the_page(project):
    ends = [north_of_start(0), north_of_start(2000)]
    view = PlanView(project, *np.transpose(ends), may_turn=True)
    start, end, east = (np.array(view.at(*it)) for it in (*ends, north_of_start(0, 100)))
    assert end - start == pytest.approx([130, 0], abs=0.1)
    assert east - start == pytest.approx([0, 6.5], abs=0.1)
    eastward = np.transpose([north_of_start(0), north_of_start(300, 2000)])
    assert not PlanView(project, *eastward, may_turn=True).is_turned


def test_a_progress_report_splits_quantities_at_the_period(project, manager):
    works = Works(project, manager)
    works.plan(works.base, 0, 1000, 3, 14)
    for day, from_m, to_m in ((3, 0, 100), (5, 100, 300), (12, 300, 900)):
        works.pave(day, works.base, from_m, to_m)
    report = issued(drafted(project, manager, "progress", since=march(4), until=march(7)), manager)
    assert not lacking(
        words_in(report),
        *("Base Length m 100 200 300 2,000 measured", "Area m² 350 700 1,050 7,000"),
        *("Long section of lane R1", "Time and chainage in lane R1", "0+100.0 0+300.0"),
    )
    works.pave(13, works.base, 900, 1000)
    assert changes_of(report, subject_of(report)) == []
    works.pave(6, works.binder, 0, 50)
    assert "quantities" in changes_of(report, subject_of(report))[0]


def test_a_lot_report_keeps_the_first_result_beside_its_retest(project, site, manager):
    access, (lot, tests) = Access(manager, project), failing_lot(site, manager)
    guess = spot(0.3, "mtd_mm", name="Guess", site="A1", lane="R1", station_m=70)
    record(project, guess, basis=Basis.INDICATIVE)
    with pytest.raises(Refusal, match="not been decided"):
        issue_report(access, drafted(project, manager, "lot", lot=lot))
    decide(access, lot)
    [retest] = patches(site, 1.1, start_m=21, date="2025-06-12")
    mark_retest(retest, tests[1], manager)
    undecided = words_in(drafted(project, manager, "lot", lot=lot))
    assert not lacking(undecided, "Verdict: Fail", "1.10 mm (measured) Not part of this verdict")
    decide(access, lot)
    report = issued(drafted(project, manager, "lot", lot=lot), manager)
    said = words_in(report)
    assert not lacking(
        said,
        *("Verdict: Pass", "Version 1", "exactly at a limit is within it", "mean 1.20 mm"),
        *("Patch 21 12 Jun 2025 1.10 mm Within measured", "Indicative values never decide"),
        *("0.60 mm (measured) Replaced by its retest", "1.10 mm (measured) Counted"),
        *("Every decision on this lot", "0.60 mm at 0+020 should be at least 0.80 mm"),
    )
    assert not lacking(said, "Non-conformance NC-1", "It is still open")
    assert "Later data" not in said
    retract_tests(project, tests[:1], manager, "Wrong lane")
    assert "Retracted: Patch 10." in changes_of(report, subject_of(report))
    later = words_in(drafted(project, manager, "lot", lot=lot))
    assert not lacking(later, "Verdict: Pass", "Later data. Since the decision", "Wrong lane")


@pytest.mark.parametrize("x", [3, 97])
def test_a_long_name_at_the_edge_of_a_drawing_stays_within_it(x):
    sketch, name = Sketch(100, 40), "Sand patch at the bridge approach"
    draw_spots(sketch, [(x, 20, Spot(None, None, None, None, None, name))])
    middle = float(re.search(r"translate\((\S+) ", "".join(sketch.parts))[1])
    assert text_width_mm(name) / 2 <= middle <= 100 - text_width_mm(name) / 2
