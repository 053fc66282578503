"""Checking an installation, which may be running: its database, histories and stored files."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from django.apps import apps
from django.apps.registry import Apps
from django.db import DatabaseError, connection

from roadqa.backup.integrity import database_faults
from roadqa.backup.named_files import named_files, own_hash, recorded_hashes
from roadqa.backup.reading import models_at
from roadqa.backup.sources import side_by_side, stored_files
from roadqa.backup.versions import applied_steps
from roadqa.projects.models import Project
from roadqa.results.history.acts import check_history
from roadqa.storage.files import sha256_in
from roadqa.storage.store import Store
from workers.learning.sealed import SUFFIX, is_intact

MISSING, ALTERED = "is missing", "has been altered or cannot be read"


@dataclass
class Findings:
    faults: list[str] = field(default_factory=list)
    # The names of the stored files that are missing or altered.
    bad_files: set[str] = field(default_factory=set)
    hashed_count: int = 0
    unhashed_count: int = 0
    history_count: int = 0


def verify_installation(store: Store, hashes: Mapping[str, str] | None = None) -> Findings:
    """`hashes` are for files that have no recorded hash."""
    findings = Findings()
    try:
        models = models_at(applied_steps(connection))
        findings.faults += database_faults(models)
        hashes = {**(hashes or {}), **recorded_hashes(models, connection.alias)}
        _check_files(findings, models, store, hashes)
        _check_histories(findings, models)
    except DatabaseError as error:
        findings.faults.append(
            f"The database cannot be read ({error}), so not everything was checked. If that "
            "lasts, restore the latest backup with `roadqa restore FILE --replace`."
        )
    return findings


def _check_files(findings: Findings, models: Apps, store: Store, hashes: Mapping[str, str]) -> None:
    listed = {entry.name for entry in stored_files(store)}
    wanted = {name: sha256 for name in listed if (sha256 := hashes.get(name) or own_hash(name))}
    sealed = {name for name in listed if name.endswith(SUFFIX)}
    findings.hashed_count = len(sealed.union(wanted))
    findings.unhashed_count = len(listed) - findings.hashed_count
    found = side_by_side(partial(_hash_of, store), wanted)
    altered = {name for name, sha256 in found if sha256 not in (None, wanted[name])}
    altered.update(name for name, ok in side_by_side(partial(_holds_seal, store), sealed) if not ok)
    unlisted = {each.name for each in named_files(models, connection.alias)} - listed
    missing = {name for name in unlisted if store.size(name) is None}
    findings.bad_files = missing | altered
    findings.faults += file_faults(models, missing, altered)


def _hash_of(store: Store, name: str) -> str | None:
    """None for one that has been removed since it was listed."""
    try:
        return sha256_in(store.open(name))
    except FileNotFoundError:
        return None
    except OSError:
        return ""


def _holds_seal(store: Store, name: str) -> bool:
    try:
        return is_intact(store.open(name))
    except OSError as error:
        return isinstance(error, FileNotFoundError)


def file_faults(models: Apps, missing: set[str], altered: set[str]) -> Iterator[str]:
    """Asks the database again, so a file that went together with its row is no fault."""
    states = dict.fromkeys(missing, MISSING) | dict.fromkeys(altered, ALTERED)
    for each in named_files(models, connection.alias) if states else ():
        if state := states.pop(each.name, None):
            yield f"{each.owner}: {each.what} {state} ({each.name}). {each.remedy}"
    for name in sorted(altered.intersection(states)):
        yield f"{name} {ALTERED}. No result needs it, so it can be deleted."


def _check_histories(findings: Findings, models: Apps) -> None:
    if models is not apps and not _has_todays_history(models):
        return
    for number, name in Project.objects.order_by("pk").values_list("pk", "name"):
        check = check_history(Project(pk=number))
        findings.history_count += 1
        # Its removal may have come between the reading of its end and of its entries.
        if check.broken_at is not None and Project.objects.filter(pk=number).exists():
            findings.faults.append(
                f"Project {number} ({name}): entry {check.broken_at} of its history has been "
                "changed, removed or slipped in. Restore an earlier backup into another folder "
                "to see what it said."
            )


def _has_todays_history(models: Apps) -> bool:
    def columns(among: Apps, name: str) -> set[str]:
        model = among.all_models["results"].get(name)
        return {each.name for each in model._meta.concrete_fields} if model else set()

    return all(columns(models, name) == columns(apps, name) for name in ("act", "historyend"))
