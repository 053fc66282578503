"""What the two reports say alike."""

from collections.abc import Iterator, Sequence

from roadqa.interlab.models import Round, RoundItem, RoundResult
from roadqa.interlab.rounds import comparisons
from roadqa.interlab.rounds.analysis import Level
from roadqa.interlab.rounds.reports import charts
from workers.formats.pdf.document import (
    Block,
    Document,
    Facts,
    Heading,
    Paragraph,
    Picture,
    Pictures,
    Table,
    Tone,
)
from workers.statistics.laboratories.proficiency import Score

NONE = "–"
TONES: dict[str, Tone] = {"satisfactory": "", "warning": "warn", "action": "bad"}
SCORE_HEADINGS = ("z", "z′", "ζ", "En")
SCORES_EXPLAINED = Paragraph(
    "z is the distance of a laboratory's mean from the assigned value, in units of σ. Up to 2 is "
    "satisfactory, above 2 is a warning, and from 3 it calls for action. z′ also allows for the "
    "assigned value's uncertainty. ζ and En use the laboratory's own, and should be within 2 and "
    "1 (ISO 13528).",
    "muted",
)


def document(round: Round, subtitle: str, blocks: Sequence[Block]) -> Document:
    issuer, reference = round.consortium.name, f"{round.name} · {subtitle}"
    watermark = "Sample" if round.consortium.is_sample else ""
    return Document(
        round.name, subtitle, issuer, reference=reference, watermark=watermark, blocks=list(blocks)
    )


def round_facts(round: Round, levels: Sequence[Level]) -> list[tuple[str, str]]:
    codes = {code for level in levels for code in level.results}
    closed = f"{round.local(round.closed_at or round.deadline)} ({round.time_zone})"
    facts = [("Closed", closed), ("Laboratories", str(len(codes)))]
    return [*facts, ("Replicates", str(round.replicates))]


def figure(value: float | None, decimals: int = 2) -> str:
    return NONE if value is None else f"{value:z.{decimals}f}"


def amount(item: RoundItem, value: float | None) -> str:
    """A mean or a spread has one more digit than a reading."""
    return figure(value, item.decimals + 1)


def readings(result: RoundResult) -> str:
    return "; ".join(f"{value:.6g}" for value in result.values)


def score_cells(score: Score | None) -> list[str]:
    return [figure(getattr(score, name, None)) for name in ("z", "z_prime", "zeta", "En")]


def signal(score: Score | None) -> str:
    return score.signal.capitalize() if score else "Not scored"


def tone(score: Score | None) -> Tone:
    return TONES[score.signal] if score else ""


def assigned_facts(level: Level) -> list[tuple[str, str]]:
    item, found = level.item, level.proficiency
    if found is None:
        return []

    def told(value: float, fixed: float | None) -> str:
        return f"{amount(item, value)} ({'Algorithm A' if fixed is None else 'fixed beforehand'})"

    return [
        ("Assigned value", told(found.assigned, item.assigned)),
        ("Its uncertainty u", amount(item, found.uncertainty)),
        ("σ", told(found.sd, item.sd)),
    ]


def score_chart(level: Level, own: str = "") -> list[Picture]:
    scores = [(code, it.deciding) for code, it in level.scores.items() if it.deciding is not None]
    if not scores or level.proficiency is None:
        return []
    name = "z′" if level.proficiency.uses_z_prime else "z"
    ordered = dict(sorted(scores, key=lambda pair: pair[1]))
    return [charts.bars(name, ordered, (2, 3), f"{name} scores: {level.item}", own)]


def side_by_side(pictures: Sequence[Picture]) -> list[Block]:
    return [Pictures(pictures, columns=2)] if pictures else []


def homogeneity(level: Level) -> Iterator[Block]:
    if check := comparisons.homogeneity(level.item, level):
        found, item = check.found, level.item
        limit = f", against a limit of {amount(item, check.limit)}" if check.limit else ""
        text = (
            f"{check.words}. Between {found.items} items of {item.sample} the standard deviation "
            f"was {amount(item, found.s_s)}{limit}."
        )
        yield Paragraph(text, "bad" if check.verdict == "not_homogeneous" else "muted")


def youden_plots(levels: Sequence[Level], own: str = "") -> Iterator[Block]:
    yield Heading("Bias and scatter")
    pairings = [it for it in comparisons.pairings(levels) if not own or own in it.points]
    plots = [plot for pairing in pairings if (plot := charts.youden(pairing, own))]
    if not plots:
        yield Paragraph(
            "A Youden plot needs at least 3 laboratories, each with two samples or two replicates "
            "by the same procedure and reading time."
        )
        return
    yield from side_by_side(plots)
    yield Paragraph(
        "A laboratory far out along the diagonal reads high or low on both: it has a bias. One far "
        "from the diagonal scatters. Random error alone would keep 95 % inside the circle.",
        "muted",
    )


def grading(levels: Sequence[Level]) -> Iterator[Block]:
    if not (found := comparisons.grading(levels)):
        return
    rows = []
    for item, parts in found:
        if parts is None:
            rows.append([f"{item} (needs 2 laboratories)", *[NONE] * 5])
            continue
        spreads = [amount(item, it) for it in (parts.s_R, parts.s_grading, parts.s_test)]
        share = NONE if parts.grading_share is None else f"{100 * parts.grading_share:.0f} %"
        rows.append([str(item), str(parts.photos), *spreads, share])
    yield Heading("The graders and the test")
    headings = ("Sample", "Photos", "sR", "Grading", "Test", "Grading's share")
    yield Table(headings, rows, numbers=range(1, 6))
    yield Paragraph(
        "All graded the same photos, so their spread there comes from grading alone. The rest of "
        "the reproducibility variance belongs to the test. The share is of that variance.",
        "muted",
    )


def kappas(levels: Sequence[Level], own: str = "") -> Iterator[Block]:
    rows = [
        [title, code, figure(kappa)]
        for title, by_code in comparisons.kappas(levels)
        for code, kappa in by_code.items()
        if own in ("", code)
    ]
    if rows:
        yield Heading("Agreement on grades")
        yield Table(("Grades", "Laboratory", "Weighted kappa"), rows, numbers=(2,))
        yield Paragraph(
            "Against the median grade of the other laboratories, with quadratic weights: 1 is full "
            "agreement and 0 is chance. It needs 2 laboratories, and 2 items whose grades differ.",
            "muted",
        )


def facts(pairs: Sequence[tuple[str, str]]) -> list[Block]:
    return [Facts(pairs)] if pairs else []
