"""Every method, by name, and which of them a file is for."""

from collections.abc import Sequence
from pkgutil import resolve_name

from workers.contract import InputFile, Inspection, MethodSpec, refuse_empty
from workers.learning.model import MODEL_SUFFIX
from workers.refusals import CannotRead, Refusal

SPEC_NAMES = {
    "profile": "workers.texture.profile.spec:SPEC",
    "scan": "workers.texture.scan.spec:SPEC",
    "photoset": "workers.texture.photoset.spec:SPEC",
    "photo": "workers.texture.photo.spec:SPEC",
    "coating": "workers.coating.spec:SPEC",
    "readings": "workers.texture.readings.spec:SPEC",
    "drive": "workers.acoustics.spec:SPEC",
    "survey": "workers.layers.spec:SPEC",
    "paving": "workers.layers.progress.sheets.spec:PAVING",
    "plan": "workers.layers.progress.sheets.spec:PLAN",
    "road": "workers.geometry.road.spec:SPEC",
}
# They work on tables of results, for `roadqa analyse`. No dropped file is taken for one.
CALCULATOR_NAMES = {
    "lot": "workers.statistics.lots.spec:SPEC",
    "precision": "workers.statistics.laboratories.spec:PRECISION",
    "proficiency": "workers.statistics.laboratories.spec:PROFICIENCY",
    "homogeneity": "workers.statistics.laboratories.spec:HOMOGENEITY",
}
ALL_NAMES = SPEC_NAMES | CALCULATOR_NAMES
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def spec_named(name: str) -> MethodSpec:
    if name not in ALL_NAMES:
        known = ", ".join(ALL_NAMES)
        raise Refusal("unknown_method", f"There is no method {name!r}. Choose from: {known}.")
    return resolve_name(ALL_NAMES[name])


def recognise(files: Sequence[InputFile]) -> Inspection:
    refuse_empty(files)
    _refuse_model(files[0])
    _refuse_handover(files[0])
    found = [look for name in SPEC_NAMES if (look := spec_named(name).recognise(files))]
    if not found:
        _refuse_damaged_workbook(files[0])
        raise CannotRead(
            "unknown_kind",
            f"{files[0].name} does not look like a laser profile, a surface scan, a photo, a table"
            " of readings, a sound recording, a robot log, a paving record, a plan or a road "
            "centreline. Check that it is the right file, or say which of those it is to learn "
            "what it lacks.",
        )
    return max(found, key=lambda look: look.confidence)


def _refuse_model(file: InputFile) -> None:
    if file.suffix == MODEL_SUFFIX:
        raise CannotRead(
            "is_a_model",
            f"{file.name} is a trained model, not a test. A manager can add it under Models, with "
            "Import a model.",
        )


def _refuse_handover(file: InputFile) -> None:
    if file.name.lower().endswith("handover.zip"):
        raise CannotRead(
            "is_a_handover",
            f"{file.name} is a whole project. A manager can import it into a new project, under "
            "Settings, Handover.",
        )


def _refuse_damaged_workbook(file: InputFile) -> None:
    """Its own fault says more than "unknown kind" would."""
    if file.suffix in WORKBOOK_SUFFIXES:
        # Imported here, since the web process reads this module for its names alone.
        from workers.formats.workbooks import open_workbook

        open_workbook(file)
