"""A laboratory's private report. The others appear only as unnamed marks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from django.http import Http404

from roadqa.interlab.models import Participant
from roadqa.interlab.rounds import comparisons
from roadqa.interlab.rounds.analysis import Level, levels_of
from roadqa.interlab.rounds.reports import charts, parts
from roadqa.interlab.rounds.reports.parts import amount, figure
from workers.formats.pdf.document import Block, Document, Facts, Heading, Paragraph, Table

SPREADS = ("s_r", "s_R")


def levels_for(participant: Participant) -> list[Level]:
    levels = levels_of(participant.round)
    if not any(participant.code in level.results for level in levels):
        raise Http404("Your laboratory sent no results in this round, so it has no report.")
    return levels


def own_report(participant: Participant) -> Document:
    round, code, levels = participant.round, participant.code, levels_for(participant)
    sent = [level for level in levels if code in level.results]
    blocks = [
        Heading("Your scores"),
        _verdict(sent, code),
        Facts([("Your code", code), *parts.round_facts(round, levels)]),
        _scores(sent, code),
        *_remarks(sent, code),
        parts.SCORES_EXPLAINED,
        Heading("Among the laboratories"),
        _comparison(sent, code),
        *parts.side_by_side([chart for it in sent for chart in parts.score_chart(it, code)]),
        *parts.youden_plots(levels, code),
        *parts.grading(levels),
        *parts.kappas(levels, code),
        *_history(participant),
    ]
    return parts.document(round, f"Private report for {participant}", blocks)


def _verdict(levels: Sequence[Level], code: str) -> Paragraph:
    signals = Counter(level.scores[code].signal for level in levels if code in level.scores)
    if not signals:
        return Paragraph("Too few laboratories took part to score your results.", "warn")
    text = f"Satisfactory scores: {signals['satisfactory']} of {signals.total()}."
    if signals["action"]:
        return Paragraph(f"{text} Look for the cause of each that calls for action.", "bad")
    if signals["warning"]:
        return Paragraph(f"{text} Look into a warning if it comes again.", "warn")
    return Paragraph(text, "good")


def _scores(levels: Sequence[Level], code: str) -> Table:
    rows = [
        [
            str(level.item),
            parts.signal(level.scores.get(code)),
            amount(level.item, level.cells[code].mean),
            amount(level.item, getattr(level.proficiency, "assigned", None)),
            amount(level.item, getattr(level.proficiency, "sd", None)),
            *parts.score_cells(level.scores.get(code)),
        ]
        for level in levels
    ]
    headings = ("Sample", "Signal", "Your mean", "Assigned", "σ", *parts.SCORE_HEADINGS)
    tones = [parts.tone(level.scores.get(code)) for level in levels]
    return Table(headings, rows, numbers=range(2, 9), tones=tones)


def _remarks(levels: Sequence[Level], code: str) -> Iterator[Block]:
    for level in levels:
        if reason := level.results[code].excluded_because:
            left_out = "The coordinator left your result out of the statistics"
            yield Paragraph(f"{level.item}. {left_out}: {reason}", "warn")
        elif flags := level.flags(code):
            yield Paragraph(f"{level.item}. {'. '.join(flags)}.", "warn")
        yield from parts.homogeneity(level)
    if notes := dict.fromkeys(note for level in levels for note in level.score_notes):
        yield Paragraph(" ".join(notes), "muted")


def _comparison(levels: Sequence[Level], code: str) -> Table:
    def row(level: Level) -> list[str]:
        result = level.results[code]
        spreads = [level.cells[code].sd, *(getattr(level.precision, it, None) for it in SPREADS)]
        sent = [parts.readings(result), f"{result.get_source_display()}, {result.basis}"]
        figures = [amount(level.item, it) for it in (result.uncertainty, *spreads)]
        return [str(level.item), *sent, *figures, str(len(level.kept))]

    headings = ("Sample", "Your results", "Source", "Your U", "Your s", "sr", "sR", "Labs")
    return Table(headings, list(map(row, levels)), numbers=range(3, 8))


def _history(participant: Participant) -> Iterator[Block]:
    if not (lines := comparisons.history(participant)):
        return
    rows, tones, columns = [], [], []
    for number, (round, group) in enumerate(groupby(lines, key=lambda line: line[0]), 1):
        scored = [(item, score) for _, item, score in group]
        columns.append([score.deciding for _, score in scored if score.deciding is not None])
        for item, score in scored:
            signal = score.signal.capitalize()
            rows.append([f"{number}. {round.name}", str(item), figure(score.deciding), signal])
            tones.append(parts.tone(score))
    yield Heading("Your history")
    if any(columns):
        yield from parts.side_by_side([charts.history(columns, "Your scores, round by round")])
    yield Table(("Round", "Sample", "Score", "Signal"), rows, (2,), wide=(1,), tones=tones)
