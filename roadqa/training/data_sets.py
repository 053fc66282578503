"""A frozen data set as the folder that training reads, or as a zip of that folder."""

import io
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from roadqa.projects.access import Access
from roadqa.projects.models import Project
from roadqa.storage.cache import holding
from roadqa.storage.files import Stored
from roadqa.storage.store import BLOCK_BYTES
from roadqa.training.models import Comparison, DataSet
from roadqa.training.rights import hidden_project_ids
from roadqa.uploads.sound import deny_sound_unless, holds_sound
from workers.learning.dataset import MANIFEST_NAME, Dataset, Manifest
from workers.refusals import CannotRead


def visible_data_sets(access: Access, method: str) -> list[DataSet]:
    """Those that someone chose, and only from projects that this person may see."""
    own = DataSet.objects.filter(organisation=access.project.organisation_id, method=method)
    chosen = own.exclude(pk__in=Comparison.objects.values("data_set"))
    light = chosen.defer("manifest_json", "members", "paths").select_related("created_by")
    hidden = hidden_project_ids(access)
    return [each for each in light if hidden.isdisjoint(each.project_ids)]


def laid_out(data_set: DataSet) -> AbstractContextManager[Dataset]:
    return linked(data_set.manifest, _stored_files(data_set))


@contextmanager
def linked(manifest: Manifest, files: Mapping[str, Stored]) -> Iterator[Dataset]:
    """As links, so that nothing is copied. `files` go by their paths in the manifest."""
    with holding(), tempfile.TemporaryDirectory(prefix="roadqa-data-set-") as folder:
        paths = {name: file.local_path() for name, file in files.items()}
        _refuse_missing(sum(not path.is_file() for path in paths.values()))
        dataset = Dataset(Path(folder), manifest)
        dataset.save_manifest()
        for name, path in paths.items():
            link = dataset.folder / name
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(path)
        yield dataset


def zipped(access: Access, data_set: DataSet) -> Iterator[bytes]:
    """Refuses before its first byte, then holds one block at a time."""
    _deny_sound_to_viewers(access, data_set)
    files = _stored_files(data_set)
    _refuse_missing(sum(not file.exists() for file in files.values()))
    return _zip_parts(data_set.manifest.model_dump_json(indent=1), files)


def _deny_sound_to_viewers(access: Access, data_set: DataSet) -> None:
    """The manager of one project may be only a viewer of another that the data set draws on."""
    names = set(data_set.paths.values())
    for project in Project.objects.filter(pk__in=data_set.project_ids):
        if not Access(access.user, project).can_record:
            originals = (each for each in project.uploads.all() if each.file.name in names)
            deny_sound_unless(not any(map(holds_sound, originals)))


def _stored_files(data_set: DataSet) -> dict[str, Stored]:
    return {name: Stored(path) for name, path in data_set.paths.items()}


def _refuse_missing(count: int) -> None:
    if count:
        raise CannotRead(
            "files_missing",
            f"{count} of this data set's files are no longer on the server. "
            "Choose the tests anew, or ask your administrator to restore them.",
        )


class _Outlet(io.RawIOBase):
    """It cannot seek, so zipfile never goes back to a header that has been sent."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, part: bytes) -> int:  # type: ignore[override]
        self._parts.append(bytes(part))
        return len(part)

    def drain(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def _zip_parts(manifest: str, files: dict[str, Stored]) -> Iterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w") as archive:
        archive.writestr(MANIFEST_NAME, manifest)
        for name, file in files.items():
            with file.open() as source, archive.open(name, "w", force_zip64=True) as target:
                while block := source.read(BLOCK_BYTES):
                    target.write(block)
                    yield outlet.drain()
    yield outlet.drain()
