"""A test report, with what ISO/IEC 17025 asks of one."""

from collections.abc import Mapping

from django.db.models import Max, Min

from roadqa.acceptance.models import Report
from roadqa.acceptance.reports.approval import reviews_of
from roadqa.acceptance.reports.pdf import wording
from roadqa.acceptance.reports.pdf.exhibit import Exhibit
from roadqa.acceptance.reports.pdf.maps import maps_of
from roadqa.acceptance.reports.pdf.marks import Band, spot_of
from roadqa.acceptance.reports.pdf.one_test import section_of
from roadqa.results.models import Measurement, Test
from roadqa.results.records.evidence import detailed
from roadqa.results.records.facts import date_label, start_label
from roadqa.results.records.figures import figures_of, method_label
from roadqa.results.registry import quantities_of
from workers.contract import Basis, Progress, Quantity
from workers.formats.pdf.document import Block, Facts, Heading, Paragraph, Table, Tone

RUN_COLOUR = "#8ec6e8"
NO_SPECIFICATION = (
    "None applied. This report gives results and makes no statement of conformity. Lots are "
    "judged, under a specification and its decision rule, in lot reports."
)
UNCERTAINTY = (
    "An uncertainty is given only where the method works one out. It covers that calculation, and "
    "not sampling or the instrument's calibration."
)
HEADINGS = ("No.", "Test", "Method", "Tested on", "Place", "Result", "Basis")


def blocks_of(report: Report, progress: Progress) -> list[Block]:
    project, quantities = report.project, quantities_of(report.project)
    chosen = detailed(project).filter(pk__in=report.items.values("test"))
    tests = list(chosen.order_by("method", "site__name", "distance_m", "name", "pk"))
    reviews = reviews_of(project, tests)
    blocks = [*_scope(tests), *_summary(report, tests, quantities), *_where(report, tests)]
    for number, test in enumerate(tests, 1):
        progress(number / len(tests))
        assert test.analysis is not None
        exhibit = Exhibit(project, test, test.analysis)
        blocks += section_of(exhibit, f"{number}. {test}", quantities, reviews.get(test.pk, ""))
    return [*blocks, *wording.basis_key(), Paragraph(UNCERTAINTY, "muted")]


def _scope(tests: list[Test]) -> list[Block]:
    dates = sorted({test.tested_on for test in tests if test.tested_on})
    period = " to ".join(map(date_label, dict.fromkeys(dates[:1] + dates[-1:])))
    return [
        Facts(
            [("Dates of testing", period or "Not given"), ("Specification", NO_SPECIFICATION)], 1
        ),
        Heading("Methods"),
        Facts(list(dict(map(wording.method_of, tests)).items()), 1),
    ]


def _summary(report: Report, tests: list[Test], quantities: Mapping[str, Quantity]) -> list[Block]:
    rows, tones = [], list[Tone]()
    for number, test in enumerate(tests, 1):
        result, basis = _headline(report, test, quantities)
        place = " ".join(str(it) for it in (test.site, start_label(test), test.lane) if it)
        named = str(number), test.name, method_label(test), date_label(test.tested_on)
        rows.append((*named, place, result, basis))
        tones.append(wording.tone_of(basis) if test.is_current else "bad")
    blocks: list[Block] = [Heading("Items and results"), Table(HEADINGS, rows, (0,), (1, 4), tones)]
    if any(Basis.INDICATIVE in it.analysis.bases.values() for it in tests if it.analysis):
        blocks.append(Paragraph(wording.DECIDES_NOTHING, "warn"))
    return blocks


def _headline(report: Report, test: Test, quantities: Mapping[str, Quantity]) -> tuple[str, str]:
    if not test.is_current:
        return "Withdrawn", ""
    for figure in figures_of(report.project, test.analysis, quantities):
        return f"{figure.quantity.short_label} {figure.number} {figure.unit}".strip(), figure.basis
    return "See its section", ""


def _where(report: Report, tests: list[Test]) -> list[Block]:
    spots = [spot_of(it, str(number)) for number, it in enumerate(tests, 1) if it.is_current]
    runs = [test.pk for test in tests if test.shape != Test.Shape.POINT]
    placed = Measurement.objects.current().filter(test__in=runs).exclude(from_m=None)
    lengths = placed.values_list("test", "site", "lane").annotate(Min("from_m"), Max("to_m"))
    sites = report.project.sites.in_bulk()
    bands = [
        Band(sites[site], lane, from_m, to_m, RUN_COLOUR, "Length of a run or survey")
        for _, site, lane, from_m, to_m in lengths.order_by("test")
        if site
    ]
    return [Heading("Location"), *maps_of(report.project, spots, bands)]
