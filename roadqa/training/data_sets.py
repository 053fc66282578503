"""A frozen data set as the folder that training reads, or as a zip of that folder."""

import io
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from roadqa.projects.access import Access
from roadqa.training.models import Comparison, DataSet
from roadqa.training.rights import hidden_project_ids
from workers.learning.dataset import MANIFEST_NAME, Dataset
from workers.refusals import CannotRead

BLOCK_BYTES = 1024**2


def visible_data_sets(access: Access, method: str) -> list[DataSet]:
    """Those that someone chose, and only from projects that this person may see."""
    own = DataSet.objects.filter(organisation=access.project.organisation_id, method=method)
    chosen = own.exclude(pk__in=Comparison.objects.values("data_set"))
    light = chosen.defer("manifest_json", "members", "paths").select_related("created_by")
    hidden = hidden_project_ids(access)
    return [each for each in light if hidden.isdisjoint(each.project_ids)]


@contextmanager
def laid_out(data_set: DataSet) -> Iterator[Dataset]:
    """As links, so that nothing is copied."""
    with tempfile.TemporaryDirectory(prefix="roadqa-data-set-") as folder:
        dataset = Dataset(Path(folder), data_set.manifest)
        dataset.save_manifest()
        for name, stored in _stored_files(data_set).items():
            link = dataset.folder / name
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(stored)
        yield dataset


def zipped(data_set: DataSet) -> Iterator[bytes]:
    """Refuses before its first byte, then holds one block at a time."""
    return _zip_parts(data_set.manifest.model_dump_json(indent=1), _stored_files(data_set))


def _stored_files(data_set: DataSet) -> dict[str, Path]:
    files = {name: Path(settings.MEDIA_ROOT, path) for name, path in data_set.paths.items()}
    if missing := sum(not path.is_file() for path in files.values()):
        raise CannotRead(
            "files_missing",
            f"{missing} of this data set's files are no longer on the server. "
            "Choose the tests anew, or ask your administrator to restore them.",
        )
    return files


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


def _zip_parts(manifest: str, files: dict[str, Path]) -> Iterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w") as archive:
        archive.writestr(MANIFEST_NAME, manifest)
        for name, path in files.items():
            entry = zipfile.ZipInfo.from_file(path, name)
            with path.open("rb") as source, archive.open(entry, "w") as target:
                while block := source.read(BLOCK_BYTES):
                    target.write(block)
                    yield outlet.drain()
    yield outlet.drain()
