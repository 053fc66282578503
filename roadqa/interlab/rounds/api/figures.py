"""The two reports' figures, as JSON."""

from dataclasses import asdict
from typing import Any

from roadqa.interlab.models import Participant, Round, RoundResult
from roadqa.interlab.rounds import comparisons
from roadqa.interlab.rounds.analysis import Level, levels_of
from roadqa.interlab.rounds.reports.own import levels_for

Json = dict[str, Any]


def round_figures(round: Round) -> Json:
    levels = levels_of(round)
    items = [
        _summary(level)
        | {
            "laboratories": [_laboratory(level, code) for code in level.results],
            "tests": [asdict(it) | {"flag": it.flag} for it in level.consistency.tests.values()],
        }
        for level in levels
    ]
    kappas = [{"grades": title, "by_code": found} for title, found in comparisons.kappas(levels)]
    return {"items": items, "grading": _grading(levels), "kappa": kappas}


def own_figures(participant: Participant) -> Json:
    code, levels = participant.code, levels_for(participant)
    return {
        "code": code,
        "items": [_summary(it) | _laboratory(it, code) for it in levels if code in it.results],
        "grading": _grading(levels),
        "kappa": [{"grades": it, "kappa": of.get(code)} for it, of in comparisons.kappas(levels)],
        "history": [
            {"round": round.pk, "title": str(item), "score": score.deciding, "signal": score.signal}
            for round, item, score in comparisons.history(participant)
        ],
    }


def homogeneity_figures(check: comparisons.HomogeneityCheck | None) -> Json | None:
    return asdict(check.found) | {"limit": check.limit, "verdict": check.verdict} if check else None


def _picked(source: object, *names: str) -> Json:
    return {name: getattr(source, name, None) for name in names}


def _summary(level: Level) -> Json:
    return {
        "item": level.item.pk,
        "title": str(level.item),
        "p": len(level.kept),
        **_picked(level.precision, "m", "s_r", "s_L", "s_R", "r", "R"),
        **_picked(level.proficiency, "assigned", "sd", "uses_z_prime"),
        "u_assigned": getattr(level.proficiency, "uncertainty", None),
        "homogeneity": homogeneity_figures(comparisons.homogeneity(level.item, level)),
        "notes": level.notes,
    }


def _laboratory(level: Level, code: str) -> Json:
    result, checked = level.results[code], level.consistency
    return {
        "code": code,
        **_picked(result, "values", "uncertainty", "excluded_because"),
        "is_imported": result.source == RoundResult.Source.SHEET,
        "mean": level.cells[code].mean,
        "h": getattr(checked.h.get(code), "statistic", None),
        "k": getattr(checked.k.get(code), "statistic", None),
        **_picked(level.scores.get(code), "z", "z_prime", "zeta", "En", "signal"),
        "flags": level.flags(code),
    }


def _grading(levels: list[Level]) -> list[Json]:
    names = ("photos", "s_R", "s_grading", "s_test", "grading_share")
    return [{"item": it.pk, **_picked(parts, *names)} for it, parts in comparisons.grading(levels)]
