"""Consortia, and the laboratories in them. A laboratory is an organisation."""

import secrets
import uuid
from typing import Self

from django.db import models

from roadqa.accounts.models import Organisation, User
from roadqa.projects.models import Project
from roadqa.storage.files import Stored

# No vowels, so that a code spells nothing, and no two signs that look alike.
CODE_SIGNS = "BCDFGHJKMNPQRTVWXZ346789"


def random_code() -> str:
    return "".join(secrets.choice(CODE_SIGNS) for _ in range(5))


class Consortium(models.Model):
    name = models.CharField(max_length=150)
    description = models.TextField(blank=True, max_length=2000)
    # A sample consortium holds generated data, and goes when its project does.
    sample_project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    # New whenever the pooled records or the shared lists change.
    revision = models.UUIDField(default=uuid.uuid4)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_sample(self) -> bool:
        return self.sample_project_id is not None

    @property
    def folder(self) -> Stored:
        return Stored(f"consortia/{self.pk}")

    def revise(self) -> None:
        """Inside a transaction, this also makes the consortium's writers take turns."""
        self.revision = uuid.uuid4()
        self.save(update_fields=["revision"])


class MemberQuerySet(models.QuerySet["Member"]):
    def active(self) -> Self:
        return self.filter(left_at=None)

    def of(self, user: User) -> Self:
        """The laboratories that this person may act for. Administering gives none."""
        if not user.is_active:
            return self.none()
        return self.active().filter(organisation__memberships__user=user)


class Member(models.Model):
    """The row outlives leaving, so that what the laboratory took part in stays whole."""

    consortium = models.ForeignKey(Consortium, models.CASCADE, related_name="members")
    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="+")
    is_coordinator = models.BooleanField(default=False)
    # Only its own laboratory may see this beside its name. The coordinator may not.
    code = models.CharField(max_length=8, default=random_code)
    joined_at = models.DateTimeField(auto_now_add=True)
    left_at = models.DateTimeField(null=True)

    objects = MemberQuerySet.as_manager()

    class Meta:
        ordering = ["organisation__name"]
        constraints = [
            models.UniqueConstraint(fields=["consortium", "organisation"], name="one_seat_each"),
            models.UniqueConstraint(fields=["consortium", "code"], name="one_member_a_code"),
        ]

    def __str__(self) -> str:
        return self.organisation.name

    def shown_as(self, is_named: bool) -> str:
        return self.organisation.name if is_named else f"Code {self.code}"


class JoiningLink(models.Model):
    """Lets one laboratory in, once."""

    consortium = models.ForeignKey(Consortium, models.CASCADE, related_name="links")
    made_for = models.CharField(max_length=150, blank=True)
    secret_digest = models.CharField(max_length=64, unique=True)
    # Whoever made it has seen it, so it dies with their right to invite.
    made_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Link for {self.made_for or 'a laboratory'}"
