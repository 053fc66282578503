"""People, their organisations, their API tokens and the installation's own settings."""

import hashlib
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models

from roadqa.accounts import basemaps


def digest(secret: str) -> str:
    """Secrets are long and random, so a fast hash keeps them safe at rest."""
    return hashlib.sha256(secret.encode()).hexdigest()


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email.strip().lower(), **fields)
        user.set_password(password)
        user.save()
        return user

    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=(username or "").strip().lower())


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=150)
    is_active = models.BooleanField(default=True)
    # Runs the installation. That alone opens no organisation's projects.
    is_administrator = models.BooleanField(default=False)
    joined_at = models.DateTimeField(auto_now_add=True)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"
    REQUIRED_FIELDS = ["name"]

    def __str__(self) -> str:
        return self.name or self.email


class OrganisationQuerySet(models.QuerySet["Organisation"]):
    def visible(self, principal: User) -> "OrganisationQuerySet":
        return self if principal.is_administrator else self.filter(memberships__user=principal)


class Organisation(models.Model):
    class Kind(models.TextChoices):
        AGENCY = "agency"
        LABORATORY = "laboratory"
        CONTRACTOR = "contractor"

    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.AGENCY)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = OrganisationQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    # Invites and removes members, and is a manager of all the organisation's projects.
    is_owner = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organisation", "user"], name="one_membership_each")
        ]

    def __str__(self) -> str:
        return f"{self.user} in {self.organisation}"


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    secret_digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name


class Installation(models.Model):
    """One row, for what an administrator sets for everyone."""

    class Basemap(models.TextChoices):
        NONE = "none", "None"
        OPENSTREETMAP = "openstreetmap", "OpenStreetMap"
        TILES = "tiles", "XYZ or WMTS tiles"
        STYLE = "style", "MapLibre style"

    basemap = models.CharField(max_length=20, choices=Basemap, default=Basemap.NONE)
    basemap_url = models.CharField("address", max_length=1000, blank=True)
    basemap_attribution = models.CharField("attribution", max_length=300, blank=True)

    def __str__(self) -> str:
        return "Installation settings"

    @classmethod
    def current(cls) -> "Installation":
        """Reading writes nothing: until something is set, this is an unsaved row of defaults."""
        return cls.objects.filter(pk=1).first() or cls(pk=1)

    @classmethod
    def lock(cls) -> "Installation":
        """Makes the transactions that decide who is an administrator take turns."""
        return cls.objects.select_for_update().get_or_create(pk=1)[0]

    def clean(self) -> None:
        if self.basemap in (self.Basemap.TILES, self.Basemap.STYLE):
            is_tiles = self.basemap == self.Basemap.TILES
            basemaps.check(self.basemap_url, self.basemap_attribution, is_tiles=is_tiles)

    def basemap_config(self) -> dict[str, str] | None:
        """What the browser needs to draw the basemap. The server never fetches it."""
        attribution = self.basemap_attribution
        match self.basemap:
            case self.Basemap.OPENSTREETMAP:
                return dict(basemaps.OPENSTREETMAP)
            case self.Basemap.TILES:
                url = basemaps.as_xyz(self.basemap_url)
                return {"kind": "raster", "url": url, "attribution": attribution}
            case self.Basemap.STYLE:
                return {"kind": "style", "url": self.basemap_url, "attribution": attribution}
        return None
