"""A lot report: the verdict, and all that it rests on."""

from roadqa.acceptance.lots.showing import retracted_in
from roadqa.acceptance.lots.verdicts import Use, Verdict
from roadqa.acceptance.models import Limit, Lot, Report
from roadqa.acceptance.reports.approval import reviews_of
from roadqa.acceptance.reports.pdf import of_limit, of_nonconformances, wording
from roadqa.acceptance.reports.pdf.exhibit import Exhibit
from roadqa.acceptance.reports.pdf.maps import maps_of
from roadqa.acceptance.reports.pdf.marks import Band, Spot, spot_of
from roadqa.acceptance.reports.pdf.one_test import section_of, withdrawal_of
from roadqa.acceptance.reports.subjects import verdict_of
from roadqa.results.history.acts import check_history
from roadqa.results.models import Test
from roadqa.results.records.evidence import detailed
from roadqa.results.records.facts import date_label
from roadqa.results.registry import quantities_of
from workers.contract import Progress
from workers.formats.pdf.document import Block, Facts, Heading, Paragraph, Table

COLOURS = {"pass": "#a8dcbc", "fail": "#f3b8b0", "not_enough": "#f6dc9a"}
RETESTS = ("Limit", "First test", "First result", "Retest", "Retest result")
DECISIONS = ("Decided on", "By", "Version", "Verdict", "Reason")


def blocks_of(report: Report, progress: Progress) -> list[Block]:
    verdict = verdict_of(report)
    lot = verdict.lot
    used = {use.test_id for limit in verdict.limits for use in limit.uses}
    tests = detailed(report.project).in_bulk(used)
    return [
        *_verdict(verdict),
        *(Heading("Location"), *_map(verdict, tests)),
        *(block for limit in verdict.limits for block in of_limit.section_of(lot, limit)),
        *_retests(verdict, tests),
        *_retracted(lot),
        *_decisions(lot),
        *of_nonconformances.blocks_of(lot),
        *_evidence(report, verdict, tests, progress),
        *wording.basis_key(),
        _history(report),
    ]


def _verdict(verdict: Verdict) -> list[Block]:
    lot, decision = verdict.lot, verdict.lot.decision
    decided = "Not yet. This is the verdict as the results stand."
    if decision:
        decided = (
            f"{wording.day_of(decision.decided_at)}, by {decision.decided_by or 'a former user'}"
        )
    facts = [
        *(("Lot", lot.name), ("Site", str(lot.site)), ("Chainage", lot.chainage)),
        *(("Lane", str(lot.lane or "All lanes")), ("Layer", lot.layer or "Whatever is on top")),
        *(("Mix", str(lot.mix or "")), ("Laid or relaid on", date_label(lot.laid_on))),
        *(("Specification", _version(verdict)), ("Decided", decided)),
        ("Non-conformance", of_nonconformances.standing_of(lot)),
        ("Decision remarks", decision.remarks if decision else ""),
    ]
    said = f"{verdict.outcome.label}. {verdict.sentence}"
    flag: list[Block] = [Paragraph(f"Later data. {lot.flag}", "warn")] if lot.flag else []
    return [
        *(
            Heading(f"Verdict: {verdict.outcome.label}"),
            Paragraph(said, of_limit.TONES[verdict.outcome]),
        ),
        *flag,
        Facts([(label, text) for label, text in facts if text]),
    ]


def _version(verdict: Verdict) -> str:
    used = verdict.specification
    return f"Version {used.version}, of {wording.day_of(used.created_at)}" if used else "None"


def _map(verdict: Verdict, tests: dict[int, Test]) -> list[Block]:
    lot = verdict.lot
    colour, key = COLOURS[verdict.outcome], f"{lot}: {verdict.outcome.label.lower()}"
    outside = {v.test_id for it in verdict.limits for v in it.values if v.state == "outside"}
    looks = dict.fromkeys(tests, ("#8a949e", "Left out"))
    looks |= dict.fromkeys(verdict.test_ids, (of_limit.STATES["within"][1], "Counted"))
    looks |= dict.fromkeys(outside, (of_limit.RED, "Outside a limit"))
    spots: list[Spot] = [
        spot_of(test, test.name if pk in verdict.test_ids else "", *looks[pk])
        for pk, test in sorted(tests.items(), key=lambda pair: pair[0] in verdict.test_ids)
        if test.shape == Test.Shape.POINT
    ]
    band = Band(lot.site, lot.lane_id, lot.from_m, lot.to_m, colour, key)
    return maps_of(lot.project, spots, [band])


def _retests(verdict: Verdict, tests: dict[int, Test]) -> list[Block]:
    rows, repeats = [], verdict.lot.project.tests.current().filter(retest_of__in=list(tests))
    later = list(repeats.exclude(pk__in=list(tests)).select_related("analysis"))
    for each in verdict.limits:
        rows += [
            (str(each.limit), *_result(each.limit, first), *_later_result(each.limit, test))
            for first in each.uses
            for test in later
            if test.retest_of_id == first.test_id
        ]
        for retest in each.uses:
            first_id = tests[retest.test_id].retest_of_id if retest.test_id in tests else None
            rows += [
                (str(each.limit), *_result(each.limit, first), *_result(each.limit, retest))
                for first in each.uses
                if first.test_id == first_id
            ]
    return (
        [Heading("First results and retests"), Table(RETESTS, rows, wide=range(5))] if rows else []
    )


def _result(limit: Limit, use: Use) -> tuple[str, str]:
    value = f"{'Mean ' * (use.measurements > 1)}{limit.text(use.mean)} ({use.basis})"
    return f"{use.name}\n{of_limit.day_of(use)}", f"{value}\n{use.why or 'Counted'}"


def _later_result(limit: Limit, test: Test) -> tuple[str, str]:
    values, bases = (test.analysis.values, test.analysis.bases) if test.analysis else ({}, {})
    key = limit.quantity
    value = f"{limit.text(values[key])} ({bases[key]})\n" if key in values else ""
    state = f"Not part of this verdict. Review: {test.get_review_state_display().lower()}"
    return f"{test}\n{date_label(test.tested_on)}", f"{value}{state}"


def _retracted(lot: Lot) -> list[Block]:
    rows = [(it.name, date_label(it.tested_on), withdrawal_of(it)) for it in retracted_in(lot)]
    table = Table(("Test", "Tested on", "Why"), rows, wide=(0, 2))
    return [Heading("Retracted tests in this lot"), table] if rows else []


def _decisions(lot: Lot) -> list[Block]:
    decisions = lot.decisions.select_related("decided_by", "specification").defer("limits")
    rows = [
        (
            *(wording.day_of(it.decided_at), str(it.decided_by or "A former user")),
            *(str(it.specification.version), it.get_outcome_display(), it.sentence),
        )
        for it in decisions.order_by("pk")
    ]
    listed: list[Block] = [Heading("Every decision on this lot"), Table(DECISIONS, rows, wide=(4,))]
    return listed if len(rows) > 1 else []


def _evidence(
    report: Report, verdict: Verdict, tests: dict[int, Test], progress: Progress
) -> list[Block]:
    """Of the tests that counted, and of the first tests that they repeat."""
    ids = verdict.test_ids & tests.keys()
    shown = [it for pk, it in sorted(tests.items()) if pk in ids or _is_retested(pk, ids, tests)]
    quantities, reviews = quantities_of(report.project), reviews_of(report.project, shown)
    blocks: list[Block] = []
    for number, test in enumerate(shown, 1):
        progress(number / len(shown))
        assert test.analysis is not None
        exhibit, title = Exhibit(report.project, test, test.analysis), f"Evidence {number}: {test}"
        heading, *rest = section_of(exhibit, title, quantities, reviews.get(test.pk, ""))
        decision = verdict.lot.decision
        if decision and test.analysis.created_at > decision.decided_at:
            said = "Analysed again after the decision. What follows is not what was judged."
            rest.insert(0, Paragraph(said, "warn"))
        blocks += [heading, *rest]
    return blocks


def _is_retested(pk: int, counted: set[int], tests: dict[int, Test]) -> bool:
    return any(tests[each].retest_of_id == pk for each in counted)


def _history(report: Report) -> Paragraph:
    check = check_history(report.project)
    if check.broken_at:
        return Paragraph(
            f"The project's history fails its check at entry {check.broken_at}.", "bad"
        )
    said = f"The project's history had {check.count:,} entries, ending in {check.last_digest}."
    return Paragraph(said, "muted")
