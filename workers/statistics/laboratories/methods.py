"""`precision`, `proficiency` and `homogeneity`, from a table."""

import statistics
from collections.abc import Sequence
from dataclasses import asdict

from workers.contract import InputFile, Notice, Outcome, Progress, Row, only_file
from workers.refusals import CannotAnalyse, NeedsAnswer
from workers.statistics.laboratories.cells import Cell, cells_of
from workers.statistics.laboratories.consistency import Consistency, consistency_of
from workers.statistics.laboratories.homogeneity import ADVISED_ITEMS, homogeneity_of
from workers.statistics.laboratories.precision import precision_of
from workers.statistics.laboratories.proficiency import (
    COVERAGE_FACTOR,
    Result,
    Score,
    proficiency_of,
)
from workers.statistics.laboratories.robust import normalised_iqr, scaled_mad
from workers.statistics.laboratories.sheet import Entry, Sheet, read_sheet
from workers.statistics.laboratories.spec import (
    HomogeneitySettings,
    PrecisionSettings,
    ProficiencySettings,
)

Level = dict[str, list[Entry]]


def precision(files: Sequence[InputFile], settings: PrecisionSettings, _: Progress) -> Outcome:
    sheet = read_sheet(only_file(files), settings.value_column)
    levels = sheet.by_level()
    if all(len(_cells(level)) < 2 for level in levels.values()):
        raise CannotAnalyse(
            "too_few_laboratories",
            f"Reproducibility needs at least 2 laboratories at one level, and {files[0].name} has "
            "fewer. Add their results.",
        )
    labs = {entry.lab for entry in sheet.entries}
    values = {"laboratories": len(labs), "levels": len(levels), "results": len(sheet.entries)}
    outcome = Outcome({**values}, warnings=sheet.notices, inferred=sheet.read_as)
    for name, level in levels.items():
        row, notices = _precision_row(level, settings)
        outcome.rows.append({"level": name, **row})
        outcome.warnings += [Notice(code, f"Level {name}: {message}") for code, message in notices]
    return outcome


def _cells(level: Level, with_excluded: bool = False) -> list[Cell]:
    return cells_of(
        {
            lab: [entry.value for entry in entries if with_excluded or not entry.is_excluded]
            for lab, entries in level.items()
        }
    )


def _precision_row(level: Level, settings: PrecisionSettings) -> tuple[Row, list[tuple[str, str]]]:
    """The tests are printed for all that was sent. What is still flagged is for what remains."""
    kept, every = _cells(level), _cells(level, with_excluded=True)
    if not kept:
        return dict.fromkeys(("m", "s_r", "s_R")), [("too_few", "All its results are excluded.")]
    found, sent = precision_of(kept), consistency_of(every, settings.standard)
    remaining = sent if kept == every else consistency_of(kept, settings.standard)
    row: Row = {"p": found.laboratories, "n": found.results}
    row |= {name: getattr(found, name) for name in ("m", "s_r", "s_L", "s_R", "r", "R")}
    row |= {key: check.statistic for key, check in sent.tests.items()}
    row |= {"s_xbar": found.sd_of_means, "labs": [_lab_row(cell, sent) for cell in every]}
    notices = [("too_few", why) for why in (found.why_not, *remaining.why_not) if why]
    if excluded := [lab for lab, its in level.items() if any(each.is_excluded for each in its)]:
        notices.append(
            ("excluded", f"the table excludes results of laboratory {', '.join(excluded)}.")
        )
    return row, notices + _flags(remaining)


def _lab_row(cell: Cell, checked: Consistency) -> Row:
    h, k = checked.h.get(cell.name), checked.k.get(cell.name)
    figures = {"n": cell.count, "mean": cell.mean, "sd": cell.sd}
    return {"lab": cell.name, **figures, "h": h and h.statistic, "k": k and k.statistic}


def _flags(checked: Consistency) -> list[tuple[str, str]]:
    return [
        (
            check.flag,
            f"{check.title} flags laboratory {' and '.join(check.names)} as {check.flag} "
            f"({check.statistic:.3f}). It stays in until you mark it in an Excluded column.",
        )
        for check in checked.flagged
    ]


def proficiency(files: Sequence[InputFile], settings: ProficiencySettings, _: Progress) -> Outcome:
    sheet = read_sheet(only_file(files), settings.value_column)
    level = _one_level(files[0], sheet, settings.level)
    results = [_result(lab, entries) for lab, entries in level.items()]
    fixed = (settings.assigned, settings.sd, settings.assigned_uncertainty)
    found, means = proficiency_of(results, *fixed, settings.step), [each.value for each in results]
    values = {"assigned": found.assigned, "sd": found.sd, "u_assigned": found.uncertainty}
    values |= {"n": len(means), "median": statistics.median(means), "mean": statistics.mean(means)}
    values |= {"made": scaled_mad(means), "niqr": normalised_iqr(means)}
    if len(means) > 1:
        values["sample_sd"] = statistics.stdev(means)
    warnings = [*sheet.notices, *found.notices]
    if found.uses_z_prime:
        message = "The assigned value's uncertainty is over 0.3 σ, so z′ decides the signals."
        warnings.append(Notice("z_prime", message))
    warnings += [_signal(score) for score in found.scores if score.signal != "satisfactory"]
    return Outcome(values, list(map(_score_row, found.scores)), warnings, inferred=sheet.read_as)


def _one_level(file: InputFile, sheet: Sheet, wanted: str | None) -> Level:
    levels = sheet.by_level()
    for name, level in levels.items():
        if name.casefold() == wanted.casefold() if wanted else len(levels) == 1:
            return level
    message = f"{file.name} holds several levels, or not that one. Say which to score."
    raise NeedsAnswer("which_level", message, "level", list(levels)[:50])


def _result(lab: str, entries: list[Entry]) -> Result:
    """A laboratory's replicates are scored by their mean."""
    kept = [entry for entry in entries if not entry.is_excluded]
    first, mean = entries[0], statistics.mean(entry.value for entry in kept or entries)
    factor = first.coverage_factor or COVERAGE_FACTOR
    return Result(lab, mean, first.expanded_uncertainty, factor, is_excluded=not kept)


def _score_row(score: Score) -> Row:
    scores = {name: getattr(score, name) for name in ("z", "z_prime", "zeta", "En", "signal")}
    return {"lab": score.result.name, "value": score.result.value, **scores}


def _signal(score: Score) -> Notice:
    size = "" if score.deciding is None else f" ({score.deciding:+.2f})"
    return Notice(score.signal, f"Laboratory {score.result.name}: {score.signal} signal{size}.")


def homogeneity(files: Sequence[InputFile], settings: HomogeneitySettings, _: Progress) -> Outcome:
    sheet = read_sheet(only_file(files), settings.value_column)
    levels = sheet.by_level()
    if len(levels) > 1:
        raise CannotAnalyse(
            "several_levels", f"{files[0].name} holds several levels. Check each in its own table."
        )
    found = homogeneity_of(_cells(next(iter(levels.values()))))
    outcome = Outcome(asdict(found), warnings=sheet.notices, inferred=sheet.read_as)
    if found.items < ADVISED_ITEMS:
        message = f"ISO 13528 asks for {ADVISED_ITEMS} items, and there are {found.items}."
        outcome.warnings.append(Notice("few_items", message))
    if settings.sd:
        limit, widened = found.limit(settings.sd), found.widened_limit(settings.sd)
        outcome.values |= {"limit": limit, "widened_limit": widened}
        if found.s_s > widened:
            message = "The items differ by more than σ allows. Make a new batch, or widen σ."
            outcome.warnings.append(Notice("not_homogeneous", message))
    return outcome
