"""Originals, which never change, and the transfers that bring them."""

import re
import uuid
from pathlib import Path

from django.core.exceptions import SuspiciousFileOperation
from django.db import models

from roadqa.accounts.models import Organisation, User
from roadqa.projects.models import Project, ProjectScoped
from roadqa.storage.files import Stored
from roadqa.storage.store import PARTS
from roadqa.uploads.streams.models import Batch, Device, Stream  # noqa: F401

MAX_NAME_LENGTH = 255
ORIGINALS = "uploads"


def project_folder(project_id: int) -> Stored:
    """Every file of a project lies under this, so that removing it leaves nothing behind."""
    return Stored(f"projects/{project_id}")


def stored_file(project_id: int, folder: str, sha256: str) -> Stored:
    """A hash may have come from an imported archive, and must never lead out of the folder."""
    if not re.fullmatch("[0-9a-f]{64}", sha256):
        raise SuspiciousFileOperation(f"{sha256!r} is no hash")
    return project_folder(project_id) / folder / sha256


def original_file(project_id: int, sha256: str) -> Stored:
    return stored_file(project_id, ORIGINALS, sha256)


class Upload(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    sha256 = models.CharField(max_length=64)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    size = models.BigIntegerField(help_text="In bytes.")
    uploaded_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ProjectScoped.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["project", "sha256"], name="one_upload_a_content")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def file(self) -> Stored:
        return original_file(self.project_id, self.sha256)

    @property
    def local_path(self) -> Path:
        return self.file.local_path()


class Transfer(models.Model):
    """A resumable upload. `roadqa.uploads.parts` keeps what has arrived."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    size = models.BigIntegerField()
    # In a bucket: the name and size of each chunk that has arrived, in order.
    pieces = models.JSONField(default=list)
    # Noted before the part file moves, so that a crash between the two can be made good.
    sha256 = models.CharField(max_length=64, blank=True)
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ProjectScoped.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def part(self) -> Stored:
        return Stored(PARTS) / self.id.hex


class Quota(models.Model):
    """An organisation without one may store any amount."""

    organisation = models.OneToOneField(Organisation, models.CASCADE, related_name="+")
    limit_bytes = models.BigIntegerField()

    def __str__(self) -> str:
        return f"{self.limit_bytes} bytes"


class Removal(models.Model):
    """A folder of stored files that nothing refers to any more."""

    folder = models.TextField()

    def __str__(self) -> str:
        return self.folder


class FileHash(models.Model):
    """Of a stored file whose name does not give it."""

    name = models.TextField(unique=True)
    sha256 = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.name
