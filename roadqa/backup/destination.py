"""Where a backup may be written."""

import json
import logging
import zipfile
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from roadqa.backup.manifest import HTTPS_FOLDER, MANIFEST_NAME
from roadqa.backup.upgrading import COPIES_FOLDER
from roadqa.environment import DATABASE_FILE, SECRET_KEY_FILE
from workers.refusals import Refusal

logger = logging.getLogger(__name__)


def checked_destination(given: Path) -> Path:
    """It takes the place of an earlier backup or an empty file, and of nothing else."""
    path = given.resolve()
    if _is_the_installations(path):
        cause = "is one of the installation's own places"
    elif not path.parent.is_dir():
        cause = "is in a folder that does not exist"
    elif path.exists() and not _may_be_replaced(path):
        cause = "already exists, and is not a backup"
    else:
        return path
    raise Refusal("bad_destination", f"{given} {cause}. Give another --out.")


def keep_if_better(earlier: Path, faults: list[str]) -> None:
    """It may have the only good copy of a file that has been lost since."""
    if not (faults and earlier.exists() and earlier.stat().st_size):
        return
    with zipfile.ZipFile(earlier) as archive:
        known = json.loads(archive.read(MANIFEST_NAME)).get("faults", ())
    if not set(faults).issubset(known):
        kept = earlier.with_stem(f"{earlier.stem}-before-{timezone.now():%Y-%m-%d-%H%M%S}")
        earlier.rename(kept)
        logger.warning("The earlier backup has files that this one lacks. It is kept as %s", kept)


def _is_the_installations(path: Path) -> bool:
    folders = [settings.DATA_DIR / name for name in (HTTPS_FOLDER, COPIES_FOLDER)]
    folders += [Path(settings.MEDIA_ROOT), settings.STORAGE_CACHE_DIR]
    own_names = (DATABASE_FILE, settings.QUEUE_FILE.name, SECRET_KEY_FILE)
    is_own_name = path.name.startswith(own_names) or path.suffix == ".lock"
    return any(path.is_relative_to(folder.resolve()) for folder in folders) or (
        path.parent == settings.DATA_DIR and is_own_name
    )


def _may_be_replaced(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST_NAME in archive.namelist()
    except zipfile.BadZipFile:
        return path.stat().st_size == 0
