"""The evidence of a coating test. A tray held for blind entry shows no figure at all."""

from roadqa.acceptance.reports.pdf.exhibit import Exhibit
from roadqa.coating.models import Estimate, Tray
from roadqa.coating.publishing import interval_of
from workers.coating.scales import ratings
from workers.coating.spec import COVERAGE, SCORE
from workers.formats.pdf.document import Block, Facts, Paragraph, Pictures, Table


def tray(exhibit: Exhibit) -> list[Block]:
    its: Tray = exhibit.test.tray
    blocks: list[Block] = [Facts(_materials(its))]
    if its.followed.caveat:
        blocks.append(Paragraph(its.followed.caveat, "muted"))
    if its.is_held:
        return blocks
    films = "orange insufficient film, pink thin and blue thick"
    colours = films if SCORE.key in exhibit.analysis.values else "and blue is coated"
    caption = f"Yellow is bare stone, {colours}. Hatched stones are left out."
    photos = exhibit.photo("photo.jpg", "The tray.") + exhibit.photo("overlay.jpg", caption)
    if photos:
        blocks.append(Pictures(photos, 2, 60))
    if rows := _scales(exhibit):
        blocks.append(Table(("Coverage, read on a scale", "Result", "Basis"), rows))
    if estimates := [_estimate(each) for each in its.standing_estimates]:
        blocks.append(Table(("Operator", "Estimate", "Given", "Basis"), estimates))
    return blocks


def _materials(its: Tray) -> list[tuple[str, str]]:
    dose = f", {its.additive_pct:g} % of the binder" if its.additive_pct else ""
    followed = f"Follows the method of: {its.followed.label}"
    facts = [
        ("Sample", its.sample),
        ("Aggregate", its.aggregate or "Not stated"),
        ("Source", its.source),
        ("Binder", its.binder or "Not stated"),
        ("Additive", f"{its.additive or 'None'}{dose}"),
        ("Procedure", followed if its.procedure else "Not stated"),
        ("Conditioned for", its.time),
        ("Bottle", its.bottle),
    ]
    return [(label, text) for label, text in facts if text]


def _scales(exhibit: Exhibit) -> list[tuple[str, str, str]]:
    values = exhibit.analysis.values
    if COVERAGE.key not in values:
        return []
    basis = exhibit.analysis.bases[COVERAGE.key]
    rows = [(each.label, each.result, basis) for each in ratings(values[COVERAGE.key])]
    if ends := interval_of(values, COVERAGE.key):
        rows.insert(0, ("95 % interval", f"{ends[0]:.1f} to {ends[1]:.1f} %", basis))
    return rows


def _estimate(estimate: Estimate) -> tuple[str, ...]:
    coverage = "" if estimate.coverage_pct is None else f"{estimate.coverage_pct:g} %"
    given = "Blind" if estimate.is_blind else "After the figure was shown"
    return (
        estimate.operator,
        ", ".join(filter(None, (coverage, estimate.rating))),
        given,
        "measured",
    )
