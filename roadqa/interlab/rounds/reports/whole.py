"""The coordinator's report. It names no laboratory."""

from collections.abc import Iterator, Sequence

from roadqa.interlab.models import Round, RoundResult
from roadqa.interlab.rounds.analysis import Level
from roadqa.interlab.rounds.reports import charts, parts
from roadqa.interlab.rounds.reports.parts import amount, figure
from workers.formats.pdf.document import Block, Document, Facts, Heading, Paragraph, Picture, Table

PRECISION_EXPLAINED = Paragraph(
    "p laboratories count. sr is the repeatability standard deviation and sR that of "
    "reproducibility. Two results should differ by less than r in one laboratory and R in two, 19 "
    "times in 20. Flags exclude nothing: only the coordinator does, with a reason.",
    "muted",
)


def round_report(round: Round, levels: Sequence[Level]) -> Document:
    blocks = [
        Heading("Summary"),
        Facts([*parts.round_facts(round, levels), ("Precision by", round.get_standard_display())]),
        _precision_table(levels),
        PRECISION_EXPLAINED,
        parts.SCORES_EXPLAINED,
        *parts.grading(levels),
        *parts.kappas(levels),
        *(block for level in levels for block in _level(level)),
        *parts.youden_plots(levels),
        Heading("Record"),
        _record(round),
    ]
    return parts.document(round, "Report of the round", blocks)


def _precision_table(levels: Sequence[Level]) -> Table:
    def row(level: Level) -> list[str]:
        figures = (getattr(level.precision, name, None) for name in ("m", "s_r", "s_R", "r", "R"))
        return [str(level.item), str(len(level.kept)), *(amount(level.item, it) for it in figures)]

    headings = ("Sample", "p", "Mean", "sr", "sR", "r", "R")
    return Table(headings, list(map(row, levels)), numbers=range(1, 7))


def _level(level: Level) -> Iterator[Block]:
    yield Heading(str(level.item))
    yield from parts.facts(parts.assigned_facts(level))
    if level.results:
        headings = ("Lab", "Results", "Mean", "h", "k", *parts.SCORE_HEADINGS, "Signal", "Remarks")
        rows = [_row(level, code) for code in level.results]
        tones = [parts.tone(level.scores.get(code)) for code in level.results]
        yield Table(headings, rows, numbers=range(2, 9), wide=(1, 10), tones=tones)
    yield from _outlier_tests(level)
    yield from parts.side_by_side([*parts.score_chart(level), *_mandel_charts(level)])
    yield from parts.homogeneity(level)
    if level.notes:
        yield Paragraph(" ".join(level.notes), "muted")


def _row(level: Level, code: str) -> list[str]:
    result, checked = level.results[code], level.consistency
    mandel = [figure(of[code].statistic if code in of else None) for of in (checked.h, checked.k)]
    remarks = level.flags(code)
    if result.excluded_because:
        remarks.append(f"Excluded: {result.excluded_because}")
    # Any other source would tell a guest from a member, and so help to name it.
    if result.source == RoundResult.Source.SHEET:
        remarks.append(result.get_source_display())
    sent = [code, parts.readings(result), amount(level.item, level.cells[code].mean)]
    score = level.scores.get(code)
    return [*sent, *mandel, *parts.score_cells(score), parts.signal(score), ". ".join(remarks)]


def _outlier_tests(level: Level) -> Iterator[Block]:
    rows = [
        [
            check.title + {"low": ", lowest", "high": ", highest"}.get(key.split("_")[-1], ""),
            ", ".join(check.names),
            *(figure(it, 3) for it in (check.statistic, check.straggler_from, check.outlier_from)),
            check.flag.capitalize() or "None",
        ]
        for key, check in level.consistency.tests.items()
    ]
    if rows:
        yield Table(("Test", "Lab", "Statistic", "5 %", "1 %", "Flag"), rows, numbers=(2, 3, 4))


def _mandel_charts(level: Level) -> Iterator[Picture]:
    lines = "the line is 0.5 %" if level.standard == "e691" else "dashed 5 %, solid 1 %"
    for name, where, checks in (
        ("h", "between", level.consistency.h),
        ("k", "within", level.consistency.k),
    ):
        if first := next(iter(checks.values()), None):
            values = {code: check.statistic for code, check in checks.items()}
            caption = f"{level.item.sample}: Mandel's {name}, {where} laboratories ({lines})"
            yield charts.bars(name, values, (first.straggler_from, first.outlier_from), caption)


def _record(round: Round) -> Table:
    acts = round.acts.filter(is_named=False).select_related("made_by")
    rows = [[it.when, it.made_by.name if it.made_by else "", it.text] for it in acts]
    return Table(("When", "Who", "What"), rows, wide=(2,))
