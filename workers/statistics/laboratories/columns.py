"""Which columns of a table of laboratories' results hold what."""

from collections import defaultdict
from dataclasses import dataclass

from workers.contract import InputFile
from workers.formats.cells import looks_numeric, plain_text, shown
from workers.formats.headers import parse_heading
from workers.formats.layout import Layout
from workers.refusals import CannotRead, NeedsAnswer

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
    roles = (role for role, known in ROLE_OF_WORD if not known.isdisjoint(words))
    return SYMBOLS.get(words) or next(roles, None)


def columns_of(file: InputFile, layout: Layout, value_column: str | None = None) -> Columns:
    if layout.header is None:
        return _by_position(file, layout)
    header, found = layout.header, defaultdict(list)
    for at, heading in enumerate(header):
        found[role_of(heading)].append(at)
    # A homogeneity check has items where a round has laboratories.
    names = found["lab"] or (found["level"][:1] if found["level"][:1] == [0] else [])
    if not names:
        raise _no_columns(file)
    found["level"] = [at for at in found["level"] if at not in names]
    values = _chosen(file, header, value_column) if value_column else _values(file, layout, found)
    levels = [at for at in found["level"] if at not in values]
    uncertainty = next(iter(found["uncertainty"]), None)
    return Columns(
        lab=names[0],
        levels=levels,
        values=values,
        excluded=next(iter(found["excluded"]), None),
        uncertainty=uncertainty,
        is_standard_uncertainty=uncertainty is not None and _is_standard(header[uncertainty]),
        coverage_factor=next(iter(found["coverage_factor"]), None),
        repeats_names=bool(levels or set(found["replicate"]) - values.keys()),
    )


def _is_standard(heading: str) -> bool:
    return plain_text(heading).partition("(")[0].strip() == "u" or "standard" in heading.lower()


def _values(file: InputFile, layout: Layout, found: dict[str | None, list[int]]) -> dict[int, str]:
    header = layout.header or []
    numeric = {role: [at for at in found[role] if _has_numbers(layout, at)] for role in list(found)}
    if len(found["value"]) == 1 or _are_numbered(header, found["value"]):
        return dict.fromkeys(found["value"], "")
    if not found["value"] and len(numeric.get("replicate", ())) > 1:
        return dict.fromkeys(found["replicate"], "")
    unknown = found["value"] or numeric.get(None, [])
    if not unknown and len(numeric.get("level", ())) > 1:
        return {at: header[at] for at in found["level"]}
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


def _has_numbers(layout: Layout, column: int) -> bool:
    return any(looks_numeric(row[column].removesuffix("%")) for row in layout.sample)


def _are_numbered(header: list[str], columns: list[int]) -> bool:
    """As in "Result 1" and "Result 2"."""
    headings = [parse_heading(header[at]).words for at in columns]
    stems = {words[:-1] for words in headings}
    return len(stems) == 1 and all(words[-1].isdigit() for words in headings)


def _chosen(file: InputFile, header: list[str], name: str) -> dict[int, str]:
    for at, heading in enumerate(header):
        if heading.strip().casefold() == name.strip().casefold():
            return {at: ""}
    message = f"{file.name} has no column {shown(name)}. Choose one of its own."
    raise NeedsAnswer("which_column", message, "value_column", header)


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
