"""How each file fared, for people and for programs."""

from typing import Any

from roadqa.cli.sending.parcels import is_photo_name
from roadqa.cli.sending.sender import Sent
from roadqa.cli.summary import aligned, printable, refusal_text, suggestion_text
from workers.refusals import NeedsAnswer, Refusal

Json = dict[str, Any]

PLACE_HINT = "To place it, send it again with --set site=… --set station=… --set lane=…"


def as_json(sent: Sent) -> Json:
    return {
        "files": [str(path) for path in sent.parcel],
        "submission": sent.submission or None,
        "error": sent.refusal.as_dict() if sent.refusal else None,
    }


def as_text(sent: Sent, methods: dict[str, Json], project_url: str) -> str:
    submission = sent.submission
    kind = (submission.get("inspection") or {}).get("kind")
    lines = [": ".join(filter(None, (_name(sent), kind)))]
    if sent.refusal:
        body = _refusal_lines(sent.refusal, methods.get(submission.get("method", "")))
    elif sent.note:
        body = [sent.note]
    elif sent.is_active:
        body = ["Sent, and being analysed. With --wait, the result is printed here."]
    else:
        body = _result_lines(submission, methods[submission["method"]])
    if submission.get("duplicate"):
        body.insert(0, "Already in the project, and not counted twice.")
    if submission:
        body.append(f"{project_url}files/{submission['id']}/")
    return printable([*lines, *(f"  {line}" for line in body)])


def _name(sent: Sent) -> str:
    first, *others = sent.parcel
    return f"{first} and {len(others)} more" if others and is_photo_name(first) else str(first)


def _refusal_lines(refusal: Refusal, method: Json | None) -> list[str]:
    lines = refusal_text(refusal).splitlines()
    setting = refusal.setting if isinstance(refusal, NeedsAnswer) else ""
    if setting == "mapping":
        lines[-1] = """Answer with: --set 'mapping={"HEADING": "ROLE"}', or on the file's page:"""
    elif method and setting in method["details"]["properties"]:
        lines[-1] += f" --method {method['name']}"
    elif refusal.code == "unknown_kind":
        lines.append("Answer with: --method METHOD")
    return lines


def _result_lines(submission: Json, method: Json) -> list[str]:
    result, count = submission["result"], len(submission["tests"])
    figures = _figures(result, {each["key"]: each for each in method["quantities"]})
    inferred = [f"{n}={it}" for n, it in result["inferred"].items() if not isinstance(it, dict)]
    return [
        *(line.strip() for line in aligned(figures)),
        *([f"{count:,} {'test' if count == 1 else 'tests'} recorded."] if count else []),
        *([f"Read from the file or inferred: {', '.join(inferred)}"] if inferred else []),
        *(_warning(warning) for warning in result["warnings"]),
        *(f"Place: {note}" for note in submission["place_notes"]),
        *([PLACE_HINT] if submission["place_notes"] and count == 1 else []),
    ]


def _figures(result: Json, quantities: dict[str, Json]) -> list[list[str]]:
    ends = {key: [value] for key, value in result["values"].items() if key in quantities}
    ends |= {key: [each["min"], each["max"]] for key, each in result["ranges"].items()}
    rows = []
    for key, values in ends.items():
        quantity = quantities.get(key, {"label": key, "decimals": 2, "unit": ""})
        numbers = dict.fromkeys(f"{value:.{quantity['decimals']}f}" for value in values)
        amount = f"{' to '.join(numbers)} {quantity['unit']}"
        rows.append([quantity["label"], amount, result["bases"][key], result["notes"].get(key, "")])
    return rows or [[name, f"{value:,.10g}"] for name, value in result["values"].items()]


def _warning(warning: Json) -> str:
    remedy = f" {suggestion_text(warning['suggestion'])}" if warning["suggestion"] else ""
    return f"Warning: {warning['message']}{remedy}"
