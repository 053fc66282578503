"""Finding this installation's store, or another one."""

from functools import lru_cache
from pathlib import Path

from django.conf import settings

from roadqa.storage.address import address_of
from roadqa.storage.folder import FolderStore
from roadqa.storage.store import Store


def the_store() -> Store:
    return store_at(settings.STORAGE_URL or Path(settings.MEDIA_ROOT))


def store_at(place: str | Path) -> Store:
    """A folder, or a bucket as `STORAGE_URL` names one."""
    if isinstance(place, Path):
        return FolderStore(place)
    return _bucket(place, settings.STORAGE_CACHE_DIR)


def tidy_store() -> None:
    the_store().tidy()


@lru_cache(maxsize=4)
def _bucket(url: str, cache_dir: Path) -> Store:
    from roadqa.storage.bucket import BucketStore

    return BucketStore(address_of(url), cache_dir)
