"""A report's PDF and page pictures, which lie in its project's folder under their hashes."""

import hashlib
from contextlib import suppress
from functools import partial

from django.db import transaction

from roadqa.acceptance.models import Report
from roadqa.results.artefacts import artefact_file
from workers.refusals import CannotRead

UNSAFE_IN_NAMES = '/\\:*?"<>|'


def content_of(report: Report, sha256: str) -> bytes:
    content = b""
    with suppress(FileNotFoundError):
        content = artefact_file(report.project_id, sha256).read_bytes()
    if hashlib.sha256(content).hexdigest() != sha256:
        remedy = (
            "Restore the server's files from a backup." if report.is_issued else "Make it again."
        )
        raise CannotRead("report_damaged", f"{report} is missing or has been altered. {remedy}")
    return content


def file_name_of(report: Report) -> str:
    plain = (it if it.isprintable() and it not in UNSAFE_IN_NAMES else " " for it in report.title)
    name = " ".join(f"{report} {''.join(plain)}".split())
    return f"{name.encode()[:200].decode(errors='ignore').rstrip('. ')}.pdf"


def drop_files_later(draft: Report) -> None:
    """Those that it has now, once the transaction has succeeded."""
    hashes = set(filter(None, (draft.sha256, *draft.pictures)))
    transaction.on_commit(partial(_drop, draft.project_id, hashes))


def _drop(project_id: int, hashes: set[str]) -> None:
    """Two drafts of one thing have the same pages."""
    kept = Report.objects.filter(project=project_id).values_list("sha256", "pictures")
    for sha256 in hashes - {each for pdf, pictures in kept for each in (pdf, *pictures)}:
        artefact_file(project_id, sha256).discard()
