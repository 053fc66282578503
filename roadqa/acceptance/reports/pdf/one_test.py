"""One test in a report: its item, results, evidence and provenance."""

from collections.abc import Callable, Mapping

from roadqa.acceptance.reports.pdf import coating, recordings, texture
from roadqa.acceptance.reports.pdf.along import along
from roadqa.acceptance.reports.pdf.exhibit import Exhibit
from roadqa.acceptance.reports.pdf.wording import day_of, method_of, tone_of
from roadqa.projects.display import shown
from roadqa.results.models import Analysis, Change, Test
from roadqa.results.records.facts import description_facts, place_facts
from roadqa.results.records.figures import figures_of
from roadqa.results.records.provenance import settings_of
from roadqa.results.review.retests import name_beside
from workers.contract import Quantity
from workers.formats.pdf.document import Block, Facts, Heading, Paragraph, Pictures, Table

# A method that is not here still gets its results, its chart along the road and its provenance.
EVIDENCE: dict[str, Callable[[Exhibit], list[Block]]] = {
    "profile": texture.profile,
    "scan": texture.surface,
    "photo": texture.surface,
    "photoset": texture.surface,
    "readings": texture.readings,
    "coating": coating.tray,
    "survey": recordings.survey,
    "drive": recordings.drive,
}
HEADINGS = ("Quantity", "Result", "Uncertainty", "Basis", "Note")


def section_of(
    exhibit: Exhibit, title: str, quantities: Mapping[str, Quantity], review: str
) -> list[Block]:
    test = exhibit.test
    if exhibit.analysis.state != Analysis.State.CURRENT:
        return [Heading(title), Paragraph(withdrawal_of(test), "bad")]
    facts = [("Method", method_of(test)[0]), *place_facts(exhibit.project, test)]
    facts += description_facts(test)
    facts.append(("Recorded on", day_of(test.created_at)))
    if test.retest_of:
        facts.append(("Retest of", name_beside(test.retest_of, test)))
    body: list[Block] = [
        Facts(facts + [("Review", review)] * bool(review)),
        *_results(exhibit, quantities),
        *(Paragraph(each["message"], "warn") for each in exhibit.analysis.warnings),
        *evidence_of(exhibit, quantities),
        *_provenance(exhibit),
    ]
    return [Heading(title, on_new_page=any(isinstance(it, Pictures) for it in body)), *body]


def evidence_of(exhibit: Exhibit, quantities: Mapping[str, Quantity]) -> list[Block]:
    own = EVIDENCE.get(exhibit.test.method, lambda exhibit: [])(exhibit)
    return own if exhibit.test.shape == Test.Shape.POINT else along(exhibit, quantities) + own


def withdrawal_of(test: Test) -> str:
    change = test.history.filter(action=Change.Action.RETRACTED).first()
    if change is None or (test.analysis and test.analysis.state != Analysis.State.RETRACTED):
        return "Withdrawn: a later analysis of its file no longer gives this result."
    return f"Withdrawn: the result was retracted. The reason given: {change.reason or 'none'}"


def _results(exhibit: Exhibit, quantities: Mapping[str, Quantity]) -> list[Block]:
    figures = figures_of(exhibit.project, exhibit.analysis, quantities)
    at_the_point = exhibit.analysis.measurements.filter(given_from_m=None)
    spreads = dict(at_the_point.exclude(uncertainty=None).values_list("quantity", "uncertainty"))
    rows = [
        (
            *(figure.quantity.label, f"{figure.number} {figure.unit}".strip()),
            _spread(exhibit, figure.quantity, spreads.get(figure.quantity.key)),
            *(figure.basis, figure.note),
        )
        for figure in figures
    ]
    tones = [tone_of(figure.basis) for figure in figures]
    return [Table(HEADINGS, rows, (1, 2), (4,), tones)] if rows else []


def _spread(exhibit: Exhibit, quantity: Quantity, spread: float | None) -> str:
    return "–" if spread is None else f"±{shown(exhibit.project, quantity).text(spread)}"


def _provenance(exhibit: Exhibit) -> list[Block]:
    analysis, submission = exhibit.analysis, exhibit.test.submission
    files = submission.files.values_list("upload__sha256", "name") if submission else []
    names = dict(files)
    version = f"RoadQA's {analysis.method} method, version {analysis.method_version}"
    lines = [f"Analysed on {day_of(analysis.created_at)} by {version}."]
    if earlier := exhibit.test.analyses.exclude(pk=analysis.pk).count():
        lines[0] += f" Earlier analyses of this test, which are kept: {earlier}."
    if settings := settings_of(analysis, exhibit.project.units):
        said = (f"{it.label}: {it.text}{' (inferred)' * it.is_inferred}" for it in settings)
        lines.append(f"Settings. {'; '.join(said)}.")
    lines += [f"File {names.get(it, '')}, SHA-256 {it}" for it in analysis.input_hashes]
    if analysis.model_hash:
        lines.append(f"Model, SHA-256 {analysis.model_hash}{_validation(analysis)}")
    return [Paragraph("\n".join(lines), "muted")]


def _validation(analysis: Analysis) -> str:
    if (checked := analysis.validation) is None:
        return ". It has not been validated."
    said = f". Validated on {checked.n} reference tests, with an error of {checked.error:.2g}"
    return f"{said} {checked.unit}.{' That validation is withdrawn.' * bool(checked.withdrawn_at)}"
