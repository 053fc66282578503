"""Which columns of a table of laboratories' results hold what."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from workers.contract import InputFile
from workers.formats.cells import has_no_value, looks_numeric, plain_text
from workers.formats.headers import parse_heading
from workers.formats.layout import Layout
from workers.refusals import CannotRead, NeedsAnswer
from workers.statistics.result_tables import (
    chosen_column,
)

# The first role with one of a heading's words is its role.
WORDS = {
    "excluded": "excluded exclude exclusion omitted omit rejected",
    "uncertainty": "uncertainty unc",
    "value": "value values result results reading measurement measured observation response",
    "replicate": "replicate replicates rep repeat repetition trial run determination test portion",
    "lab": "lab labs laboratory laboratories labor laboratoire laboratorio participant group",
    "level": "level material sample item specimen batch bottle analyte measurand quantity",
    "other": "date time year operator method unit units remark remarks comment comments note "
    "notes z zeta en score no id row index",
}
ROLE_OF_WORD = [(role, set(words.split())) for role, words in WORDS.items()]
# "Reading time" holds no readings, and "Sample date" no samples.
ABOUT_A_RESULT = {"date", "time", "operator", "method", "comment", "comments", "remark", "remarks"}
# Results that differ in one of these are never replicates. Laboratories may differ in "method".
CONDITIONS = {
    *("procedure", "standard", "duration", "conditioning", "hours", "minutes", "unit", "units"),
    *("aggregate", "source", "binder", "bitumen", "additive", "dose", "mix", "mixture", "surface"),
    *("site", "round", "parameter", "property", "scale", "test"),
}
_ELAPSED = re.compile(r"\b(h|hrs?|mins?|days?)\b|(reading|rolling|immersion|boiling) time", re.I)
_SUMMARIES = {"mean", "average", "avg", "sd", "stdev", "deviation", "range", "difference"}
_WHICH_REPLICATE = re.compile(
    rf"(\b(\d+(st|nd|rd|th|\.)|first|second|third) )?"
    rf"\b({'|'.join(WORDS['value'].split() + WORDS['replicate'].split())})(?![a-z])"
    r"\W*(no\b\W*)?(\d+\b(?! ?(h|hours?|min|days?)\b|[.,]\d)|[a-z]\b|[iv]+\b)?",
    re.IGNORECASE,
)
# Their letter case tells the expanded uncertainty from the standard one.
SYMBOLS = {
    ("u",): "uncertainty",
    ("k",): "coverage_factor",
    ("coverage", "factor"): "coverage_factor",
}


@dataclass(frozen=True)
class Columns:
    lab: int
    levels: list[int]
    # Each column of results, with the level that its heading names, if any.
    values: dict[int, str]
    excluded: int | None = None
    uncertainty: int | None = None
    is_standard_uncertainty: bool = False
    coverage_factor: int | None = None
    # A laboratory has several rows, so its name may stand only in the first.
    repeats_names: bool = False
    # Where one of these varies within a level, it splits the level.
    conditions: list[int] = field(default_factory=list)

    def read_as(self, header: list[str]) -> dict[str, str]:
        roles = {"lab": [self.lab], "level": self.levels, "value": list(self.values)}
        roles["excluded"] = [] if self.excluded is None else [self.excluded]
        return {
            f"{role}_column": ", ".join(header[at] for at in columns)
            for role, columns in roles.items()
            if columns
        }


def role_of(heading: str) -> str | None:
    words = parse_heading(plain_text(heading).partition("(")[0] or heading).words
    if ABOUT_A_RESULT.intersection(words) or words[-1:] in (("unit",), ("units",)):
        return "other"
    roles = (role for role, known in ROLE_OF_WORD if not known.isdisjoint(words))
    return SYMBOLS.get(words) or next(roles, None)


def columns_of(file: InputFile, layout: Layout, value_column: str | None = None) -> Columns:
    if layout.header is None:
        return _by_position(file, layout)
    header, found = layout.header, defaultdict(list)
    for at, heading in enumerate(header):
        if heading or any(row[at] for row in layout.sample):
            found[role_of(heading)].append(at)
    first = min(at for columns in found.values() for at in columns)
    if _are_numbered(header, found["lab"]):
        message = f"{file.name} has a column for each laboratory. Give each a row instead."
        raise CannotRead("labs_across", message)
    # A homogeneity check has items where a round has laboratories.
    names = found["lab"] or (found["level"][:1] if found["level"][:1] == [first] else [])
    if not names:
        raise _no_columns(file)
    found["level"] = [at for at in found["level"] if at not in names]
    if value_column:
        values = {chosen_column(file, header, value_column): ""}
    else:
        values = _values(file, layout, found)
    levels = [at for at in found["level"] if at not in values]
    uncertainty = next(iter(found["uncertainty"]), None)
    others = (*found[None], *found["other"], *found["replicate"])
    unread = sorted(at for at in others if at not in values)
    return Columns(
        lab=names[0],
        levels=levels,
        values=values,
        excluded=next(iter(found["excluded"]), None),
        uncertainty=uncertainty,
        is_standard_uncertainty=uncertainty is not None and _is_standard(header[uncertainty]),
        coverage_factor=next(iter(found["coverage_factor"]), None),
        repeats_names=bool(levels or set(found["replicate"]) - values.keys()),
        conditions=[at for at in unread if _is_condition(layout, at)],
    )


def _is_condition(layout: Layout, column: int) -> bool:
    """A "Test" column of numbers counts the replicates, and a time of day says nothing."""
    heading = (layout.header or [])[column].replace("_", " ")
    words, cells = set(parse_heading(heading).words), [row[column] for row in layout.sample]
    if "time" in words and any(re.search(r"\d ?(h|min)", cell) for cell in cells):
        return True
    if words & (_SUMMARIES | {"date", "no", "number", "id", "operator", "error"}):
        return False
    if "test" in words and (words != {"test"} or any(re.search(r"\d|^.$", it) for it in cells)):
        words.remove("test")
    return bool(words & CONDITIONS or _ELAPSED.search(heading))


def _is_standard(heading: str) -> bool:
    return plain_text(heading).partition("(")[0].strip() == "u" or "standard" in heading.lower()


def _values(file: InputFile, layout: Layout, found: dict[str | None, list[int]]) -> dict[int, str]:
    header = layout.header or []
    numeric = {role: [at for at in found[role] if _has_numbers(layout, at)] for role in list(found)}
    results = _but_summaries(header, found["value"]) or found["value"]
    if len(results) == 1 or _are_numbered(header, results):
        return _with_their_levels(header, results)
    if not results and len(side := _side_by_side(layout, found["replicate"])) > 1:
        return _with_their_levels(header, side)
    unknown = results or numeric.get(None, [])
    if (
        not _but_summaries(header, unknown)
        and len(side := _side_by_side(layout, found["level"])) > 1
    ):
        return {at: header[at] for at in side}
    if len(unknown) == 1:
        return {unknown[0]: ""}
    if not unknown:
        raise _no_columns(file)
    raise NeedsAnswer(
        "which_column",
        f"{file.name} has several columns of numbers. Say which holds the results, or head them "
        "Replicate 1, Replicate 2 or Sample A, Sample B.",
        "value_column",
        [header[at] for at in unknown],
    )


def _but_summaries(header: list[str], columns: list[int]) -> list[int]:
    return [at for at in columns if _SUMMARIES.isdisjoint(parse_heading(header[at]).words)]


def _side_by_side(layout: Layout, columns: list[int]) -> list[int]:
    """Columns of numbers, and those beside them that nobody filled in."""
    filled = [at for at in columns if any(not has_no_value(row[at]) for row in layout.sample)]
    numeric = [at for at in filled if _has_numbers(layout, at)]
    return columns if len(numeric) > 1 or (numeric and filled == numeric) else []


def _with_their_levels(header: list[str], columns: list[int]) -> dict[int, str]:
    """ "Sample A, result 1" and "Sample B, result 1" are no replicates of each other."""
    rests = {at: _WHICH_REPLICATE.sub(" ", _without_unit(header[at])) for at in columns}
    levels = {at: " ".join(rest.split()).strip(" ,;:-/") for at, rest in rests.items()}
    spellings = {level.casefold(): level for level in levels.values()}
    return {at: spellings[it.casefold()] * (len(spellings) > 1) for at, it in levels.items()}


def _without_unit(heading: str) -> str:
    parsed, text = parse_heading(heading), plain_text(heading[:200]).replace("_", " ")
    if parsed.unit and parsed.bracketed:
        return re.sub(rf"[(\[]{re.escape(parsed.bracketed)}[)\]]", "", text)
    return text


def _has_numbers(layout: Layout, column: int) -> bool:
    return any(looks_numeric(row[column].removesuffix("%")) for row in layout.sample)


def _are_numbered(header: list[str], columns: list[int]) -> bool:
    """As in "Result 1" and "Result 2", for one sample or for each."""
    headings = [parse_heading(header[at]).words for at in columns]
    stems = {words[:-1] for words in headings}
    return len(stems) in range(1, len(columns)) and all(it[-1].isdigit() for it in headings)


def _by_position(file: InputFile, layout: Layout) -> Columns:
    """Only a name and a number can be read with no headings."""
    if layout.width != 2 or any(looks_numeric(row[0]) for row in layout.sample):
        raise _no_columns(file)
    if not _has_numbers(layout, 1):
        raise _no_columns(file)
    return Columns(lab=0, levels=[], values={1: ""})


def _no_columns(file: InputFile) -> CannotRead:
    return CannotRead(
        "no_columns",
        f"{file.name} does not say which columns hold the laboratory and the result. Head them "
        "Lab and Value, with Level where there are several samples.",
    )
