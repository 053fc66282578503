"""What a report rests on, and how that has changed since its PDF was made."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from roadqa.acceptance.lots.judging import judge
from roadqa.acceptance.lots.standing import lots_of
from roadqa.acceptance.lots.verdicts import Verdict, frozen_verdict
from roadqa.acceptance.models import Decision, Report, ReportItem
from roadqa.results.models import Analysis, Test
from roadqa.surveys.progress.figures import figures_of
from roadqa.surveys.progress.study import Study

DESCRIBED = (
    *("name", "tested_on", "operator", "instrument", "purpose", "layer", "laid_on", "remarks"),
    *("site", "lane", "mix", "wheel_path", "direction", "retest_of"),
)
# To about a centimetre, so that working a place out again does not count as a move.
PLACED = {"lon": 7, "lat": 7, "distance_m": 2, "offset_m": 2}
CHANGED = {
    "lot": "The lot's decision, its later data or its non-conformance has changed.",
    "progress": "The quantities or the schedule of its period have changed.",
}
NAMES_SHOWN = 5


@dataclass
class Subject:
    tests: list[Test]
    # Those whose results it states, and which must therefore be approved.
    stated: list[Test]
    fingerprint: str = ""
    decision: Decision | None = None
    items: list[ReportItem] = field(init=False)

    def __post_init__(self) -> None:
        self.items = [
            ReportItem(
                test=test,
                analysis_id=test.analysis_id if test.is_current else None,
                fingerprint=_described(test),
            )
            for test in self.tests
        ]


def study_of(report: Report) -> Study:
    return Study(report.project, report.site, on=report.until, since=report.since)


def verdict_of(report: Report) -> Verdict:
    """As decided, or else as the results stand. Its lot's flag is up to date."""
    assert report.lot_id is not None
    lot = lots_of([report.project]).get(pk=report.lot_id)
    return frozen_verdict(lot.decision) if lot.decision else judge([lot])[0]


def subject_of(report: Report) -> Subject:
    if report.kind == Report.Kind.LOT:
        return _of_lot(report)
    if report.kind == Report.Kind.PROGRESS:
        return _of_period(report)
    tests = _loaded(report.project.tests.filter(pk__in=report.items.values("test")))
    return Subject(tests, [test for test in tests if test.is_current])


def changes_of(report: Report, subject: Subject) -> list[str]:
    """In sentences. Empty while the PDF still agrees with the project."""
    then = {item.test_id: item for item in report.items.all()}
    found: dict[str, list[Test]] = {}
    for item in subject.items:
        if item.test_id in then and (change := _change(then[item.test_id], item)):
            found.setdefault(change, []).append(item.test)
    said = [f"{change}: {named(tests)}." for change, tests in found.items()]
    is_same = (subject.fingerprint, subject.decision) == (report.fingerprint, report.decision)
    return said if is_same else [*said, CHANGED[report.kind]]


def named(tests: list[Test]) -> str:
    more = f" and {len(tests) - NAMES_SHOWN:,} more" * (len(tests) > NAMES_SHOWN)
    return ", ".join(test.name for test in tests[:NAMES_SHOWN]) + more


def _change(then: ReportItem, now: ReportItem) -> str:
    analysis = now.test.analysis
    if then.analysis_id == now.analysis_id:
        return "" if then.fingerprint == now.fingerprint else "Moved, edited or sent back"
    if analysis and analysis.state == Analysis.State.RETRACTED:
        return "Retracted"
    return "Superseded by a later analysis" if then.analysis_id else "Reinstated"


def _of_lot(report: Report) -> Subject:
    verdict = verdict_of(report)
    lot, counted = verdict.lot, verdict.test_ids
    used = {use.test_id for limit in verdict.limits for use in limit.uses}
    tests = _loaded(report.project.tests.filter(pk__in=used))
    cases = list(lot.nonconformances.values_list("number", "disposition", "reasons"))
    fingerprint = _digest(verdict.fingerprint, lot.name, lot.flag, cases)
    return Subject(tests, [it for it in tests if it.pk in counted], fingerprint, lot.decision)


def _of_period(report: Report) -> Subject:
    study = study_of(report)
    surveys = report.project.confirmed_surveys.filter(is_replaced=False, surveyed_on__lte=study.on)
    if report.site:
        surveys = surveys.filter(lane__carriageway__site=report.site)
    tests = _loaded(report.project.tests.filter(pk__in=surveys.values("test")))
    figures = [
        (site.name, layer.name, [_rounded(part) for part in parts])
        for site in figures_of(study)[1]
        for layer in site.layers
        for parts in [(layer.design, layer.previous, layer.to_date, layer.schedule)]
    ]
    return Subject(tests, [test for test in tests if test.is_current], _digest(sorted(figures)))


def _rounded(figures: Any) -> str:
    values = vars(figures).values() if figures else ()
    return " ".join(f"{it:z.2f}" if isinstance(it, int | float) else str(it) for it in values)


def _loaded(tests: QuerySet[Test]) -> list[Test]:
    related = tests.select_related("analysis", "site", "lane", "mix", "project", "retest_of")
    return list(related.defer("site__centreline").order_by("pk"))


def _described(test: Test) -> str:
    place = [f"{getattr(test, name) or 0:z.{decimals}f}" for name, decimals in PLACED.items()]
    markers = [sorted(marker.items()) for marker in test.markers]
    is_returned = test.review_state == Test.ReviewState.RETURNED
    return _digest([str(getattr(test, name)) for name in DESCRIBED], place, markers, is_returned)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
