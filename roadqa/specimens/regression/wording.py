"""A fit and its options as the page words them, in the project's units."""

from dataclasses import dataclass

from roadqa.projects.display import LENGTH, shown
from roadqa.projects.models import Project
from roadqa.specimens.regression.fitting import QUANTITIES, Fit
from roadqa.specimens.regression.options import ANY_TIME_DAYS, MOST_PAIRS, Options
from roadqa.specimens.regression.sources import all_sources
from workers.statistics.regression import Coefficient, Regression

DISTANCES_M = (1, 2, 5, 10, 20, 50)
DISTANCES_FT = (3, 10, 30, 50, 100, 150)
DAYS = (0, 7, 30, 90, 365, ANY_TIME_DAYS)
DAY_LABELS = {0: "Same day", 1: "1 day", 365: "1 year", ANY_TIME_DAYS: "Any time"}
ON_LABELS = {"mtd": "MTD", "f8": "f8", "both": "MTD and f8"}
BY_LABELS = {"none": "Nothing", "mix": "Mix", "age": "Surface age"}


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    choices: dict[str, str]
    chosen: str


@dataclass(frozen=True)
class Term:
    name: str
    value: float
    standard_error: float
    p: str
    fitted_range: str = ""


@dataclass(frozen=True)
class Worded:
    fit: Fit
    terms: list[Term]
    equation: str = ""
    p: str = ""


def controls(project: Project, options: Options) -> list[Control]:
    length = shown(project, LENGTH)
    usual_m = DISTANCES_M if length.factor == 1 else [ft / length.factor for ft in DISTANCES_FT]
    distances = {
        f"{each:g}": f"{each * length.factor:.3g} {length.unit}"
        for each in sorted({*usual_m, options.distance_m})
    }
    sources = {key: source.label for key, source in all_sources().items()}
    return [
        Control("on", "Fit BPN20 on", ON_LABELS, options.on),
        Control("texture", "Texture from", {MOST_PAIRS: "Most pairs"} | sources, options.texture),
        Control("by", "Split by", BY_LABELS, options.by),
        _days_control("point_days", "Same test point: time", options.point_days),
        Control("distance_m", "Elsewhere: distance", distances, f"{options.distance_m:g}"),
        _days_control("days", "Elsewhere: time", options.days),
    ]


def _days_control(name: str, label: str, chosen: int) -> Control:
    choices = {str(days): DAY_LABELS.get(days, f"{days} days") for days in sorted({*DAYS, chosen})}
    return Control(name, label, choices, str(chosen))


def worded(project: Project, fit: Fit) -> Worded:
    if fit.line is None:
        return Worded(fit, [])
    slopes = [_slope(project, fit.line, key) for key in fit.predictors]
    terms = [_term("Intercept", fit.line.intercept), *slopes]
    equation = f"BPN20 = {terms[0].value:.2f}" + "".join(
        f" {term.value:+.2f}·{name}".replace("+", "+ ").replace("-", "- ")
        for term, name in zip(slopes, fit.line.slopes, strict=True)
    )
    return Worded(fit, terms, equation.replace("-", "−"), p_text(fit.line.p))


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _slope(project: Project, line: Regression, key: str) -> Term:
    name, display = QUANTITIES[key].short_label, shown(project, QUANTITIES[key])
    low, high = line.ranges[name]
    fitted_range = f"{name} {display.number(low)} to {display.text(high)}"
    label = f"{name}, per {display.unit}" if display.unit else name
    return _term(label, line.slopes[name], display.factor, fitted_range)


def _term(name: str, found: Coefficient, factor: float = 1, fitted_range: str = "") -> Term:
    value, error = found.value / factor, found.standard_error / factor
    return Term(name, value, error, p_text(found.p), fitted_range)
