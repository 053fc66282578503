"""The stored files that rows name, and so must exist.

Models come as an argument and only columns are read, since a backup is also taken of a database
that has not been upgraded yet.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from django.apps import apps
from django.apps.registry import Apps
from django.core.exceptions import FieldError

from roadqa.interlab.models import Consortium
from roadqa.training.models import organisation_folder
from roadqa.uploads.models import ORIGINALS, project_folder
from workers.coating.pooling import packing

# Thumbnails bear their original's hash, not their own.
NAMED_BY_HASH = re.compile(
    r"(?:projects/\d+/(?:uploads|artefacts|handovers)|organisations/\d+/models)/([0-9a-f]{64})"
)
FROM_BACKUP = "Put it back with `roadqa verify --repair-from BACKUP`"
RERUN = f"{FROM_BACKUP}, or analyse the test again."


class Named(NamedTuple):
    name: str
    owner: str
    what: str
    remedy: str = f"{FROM_BACKUP}."


def own_hash(name: str) -> str | None:
    found = NAMED_BY_HASH.fullmatch(name)
    return found[1] if found else None


def is_unaltered(name: str, sha256: str, recorded: Mapping[str, str]) -> bool:
    """True too where nothing says what its hash should be."""
    return (own_hash(name) or recorded.get(name, sha256)) == sha256


class Rows(NamedTuple):
    models: Apps
    alias: str

    def __call__(self, label: str, *columns: str, **where: Any) -> Iterator[Any]:
        try:
            rows = self.models.get_model(label)._base_manager.using(self.alias)
            return rows.filter(**where).order_by().values_list(*columns).iterator()
        except (LookupError, FieldError):
            if self.models is apps:
                raise
            return iter(())


def recorded_hashes(models: Apps, alias: str) -> dict[str, str]:
    """Of the files whose names give none."""
    return dict(Rows(models, alias)("uploads.FileHash", "name", "sha256"))


def named_files(models: Apps, alias: str) -> Iterator[Named]:
    rows = Rows(models, alias)
    for kind in (_originals, _results, _reports, _photos, _models, _consortium_files):
        yield from kind(rows)


def _originals(rows: Rows) -> Iterator[Named]:
    remedy = f"{FROM_BACKUP}, or upload the same file to the project again."
    columns = ("project", "project__name", "sha256", "name")
    for number, project, sha256, name in rows("uploads.Upload", *columns):
        stored = (project_folder(number) / ORIGINALS / sha256).name
        yield Named(stored, _project(number, project), f"the original {name}", remedy)


def _results(rows: Rows) -> Iterator[Named]:
    for label, test in (("results.Analysis", "test"), ("coating.Reading", "tray__test")):
        columns = (f"{test}__project", f"{test}__project__name", f"{test}__name", "artefacts")
        for number, project, name, artefacts in rows(label, *columns):
            for role, sha256 in artefacts.items():
                yield _artefact(number, project, sha256, f"{role} of the test {name}", RERUN)
    columns = ("project", "project__name", "test__name", "strokes")
    for number, project, name, sha256 in rows("coating.Tray", *columns, strokes__gt=""):
        yield _artefact(number, project, sha256, f"the brush strokes on the tray {name}")


def _reports(rows: Rows) -> Iterator[Named]:
    columns = ("project", "project__name", "reference", "title", "sha256", "pictures")
    for number, project, reference, title, pdf, pictures in rows(
        "acceptance.Report", *columns, sha256__gt=""
    ):
        report = f"the report {reference}" if reference else f"the draft report {title}"
        yield _artefact(number, project, pdf, f"the PDF of {report}")
        for page, sha256 in enumerate(pictures, start=1):
            yield _artefact(number, project, sha256, f"the picture of page {page} of {report}")


def _photos(rows: Rows) -> Iterator[Named]:
    columns = ("upload__project", "upload__project__name", "picture", "upload__name")
    for number, project, sha256, name in rows(
        "acceptance.NonConformancePhoto", *columns, picture__gt=""
    ):
        yield _artefact(number, project, sha256, f"the shown copy of the photo {name}")


def _models(rows: Rows) -> Iterator[Named]:
    columns = ("organisation", "organisation__name", "sha256", "method", "number")
    for number, organisation, sha256, method, version in rows("training.ModelVersion", *columns):
        stored = (organisation_folder(number) / "models" / sha256).name
        yield Named(stored, f"Organisation {organisation}", f"{method} model version {version}")


def _consortium_files(rows: Rows) -> Iterator[Named]:
    columns = ("consortium", "consortium__name", "number")
    for number, name, model in rows("interlab.SharedModel", *columns, card_json__isnull=False):
        stored = (Consortium(pk=number).folder / "models" / f"{model}.rqmodel").name
        yield Named(stored, f"Consortium {name}", f"shared model {model}")
    columns = ("member__consortium", "member__consortium__name", "uid")
    for number, name, uid, table in rows(
        "interlab.Contribution", *columns, "file_name", state="preparing", file_name__gt=""
    ):
        stored = (Consortium(pk=number).folder / uid.hex / "original").name
        yield Named(stored, f"Consortium {name}", f"the table {table}", "Send it again.")
    through = [f"contribution__{column}" for column in columns]
    for number, name, uid, record, has_labels in rows(
        "interlab.Record", *through, "uid", "has_labels", has_images=True, withdrawn=""
    ):
        folder = Consortium(pk=number).folder / uid.hex / record
        for image in packing.EXCHANGED:
            if has_labels or image != packing.LABELS:
                stored = (folder / image).name
                yield Named(stored, f"Consortium {name}", f"{image} of the record {record}")


def _artefact(number: int, project: str, sha256: str, what: str, *remedy: str) -> Named:
    stored = (project_folder(number) / "artefacts" / sha256).name
    return Named(stored, _project(number, project), what, *remedy)


def _project(number: int, name: str) -> str:
    return f"Project {number} ({name})"
