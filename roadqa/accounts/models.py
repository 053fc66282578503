"""People, their organisations, invitations and API tokens, and the installation's own settings."""

import hashlib
from typing import Any, ClassVar, Self, TypeVar

from django.apps import apps
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from roadqa.accounts import basemaps
from roadqa.web.logs import audit
from roadqa.web.prepared import prepared

InvitationModel = TypeVar("InvitationModel", bound="Invitation")

ERASED_DOMAIN = "erased.invalid"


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
    # Few prove that an address is theirs, so managers are shown who let each account in.
    invited_by = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    joined_at = models.DateTimeField(auto_now_add=True)
    # The single sign-on provider has said that the address is this account's holder's.
    address_is_proven = models.BooleanField(default=False, db_default=False)
    # Raising it ends every session.
    session_epoch = models.PositiveIntegerField(default=0, db_default=0)
    removed_at = models.DateTimeField(null=True, blank=True)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"
    REQUIRED_FIELDS = ["name"]

    def __str__(self) -> str:
        return self.name or self.email

    def _get_session_auth_hash(self, secret: str | None = None) -> str:
        usual = super()._get_session_auth_hash(secret)  # type: ignore[misc]
        if not self.session_epoch:
            return usual
        return salted_hmac(
            f"epoch {self.session_epoch}", usual, secret, algorithm="sha256"
        ).hexdigest()

    @property
    def is_erased(self) -> bool:
        return self.email.endswith(f"@{ERASED_DOMAIN}")

    @property
    def organisations(self) -> list["Organisation"]:
        """Lists should prefetch `memberships__organisation`."""
        held = self.memberships.all()
        models.prefetch_related_objects(list(held), "organisation")
        return [membership.organisation for membership in held]


class OrganisationQuerySet(models.QuerySet["Organisation"]):
    def visible(self, principal: User) -> "OrganisationQuerySet":
        return self if principal.is_administrator else self.filter(memberships__user=principal)

    def owned_by(self, user: User) -> "OrganisationQuerySet":
        return self.filter(memberships__user=user, memberships__is_owner=True)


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


class InvitationQuerySet(models.QuerySet[InvitationModel]):
    def open(self) -> Self:
        """An inviter has seen the link, so it dies with their right to invite."""
        live = self.filter(expires_at__gt=timezone.now(), invited_by__is_active=True)
        return live.filter(self.model.inviter_has_the_right())

    def close(self) -> int:
        """Backdated, so that it is closed even to a request that read the clock earlier."""
        return self.filter(expires_at__gt=timezone.now()).update(expires_at=F("created_at"))


class Invitation(models.Model):
    """A link that gives one address a place, once. Using or revoking it ends its life."""

    email = models.EmailField()
    invited_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    secret_digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()

    URL_NAME: ClassVar[str]

    objects = InvitationQuerySet.as_manager()

    class Meta:
        abstract = True
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Invitation for {self.email}"

    @staticmethod
    def inviter_has_the_right() -> Q:
        raise NotImplementedError

    @property
    def offer(self) -> str:
        """Completes "… invites you to"."""
        raise NotImplementedError

    @property
    def destination(self) -> str:
        return "/"

    @property
    def gives_an_organisation(self) -> bool:
        return True

    def grant(self, user: User) -> None:
        raise NotImplementedError


def invitation_kinds() -> list[type[Invitation]]:
    return [model for model in apps.get_models() if issubclass(model, Invitation)]


def inviter_owns(organisation_field: str) -> Q:
    theirs = Membership.objects.filter(user=OuterRef("invited_by"), is_owner=True)
    return Q(Exists(theirs.filter(organisation=OuterRef(organisation_field))))


class OrganisationInvitation(Invitation):
    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="invitations")
    is_owner = models.BooleanField(default=False)

    URL_NAME = "organisation-join"

    @staticmethod
    def inviter_has_the_right() -> Q:
        return Q(invited_by__is_administrator=True) | inviter_owns("organisation")

    @property
    def offer(self) -> str:
        return f"join {self.organisation} as {'an owner' if self.is_owner else 'a member'}"

    def grant(self, user: User) -> None:
        promotion = {"is_owner": True} if self.is_owner else {}
        self.organisation.memberships.update_or_create(user=user, defaults=promotion)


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
    basemap_hosts = models.CharField(
        "other hosts", max_length=1000, blank=True, db_default="", default=""
    )
    requires_second_factor = models.BooleanField(default=False, db_default=False)

    def __str__(self) -> str:
        return "Installation settings"

    @classmethod
    def current(cls) -> "Installation":
        """Reading writes nothing: until something is set, this is an unsaved row of defaults."""
        return _installation.first(1) or cls(pk=1)

    @classmethod
    def lock(cls) -> "Installation":
        """Makes transactions take turns over what is checked across the whole installation."""
        return cls.objects.select_for_update().get_or_create(pk=1)[0]

    def clean(self) -> None:
        if self.basemap in (self.Basemap.TILES, self.Basemap.STYLE):
            is_tiles = self.basemap == self.Basemap.TILES
            basemaps.check(
                self.basemap_url, self.basemap_attribution, self.basemap_hosts, is_tiles=is_tiles
            )

    def change(self, **fields: str) -> None:
        for name, value in fields.items():
            setattr(self, name, value)
        self.full_clean(validate_unique=False)
        Installation.objects.update_or_create(pk=1, defaults=fields)
        audit("installation_changed", settings=",".join(sorted(fields)))

    def basemap_origins(self) -> list[str]:
        """The outside hosts that pages may contact."""
        config = self.basemap_config()
        is_given = self.basemap != self.Basemap.OPENSTREETMAP
        return (
            basemaps.origins(config["url"], self.basemap_hosts if is_given else "")
            if config
            else []
        )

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


@prepared
def _installation(pk: int) -> models.QuerySet[Installation]:
    return Installation.objects.filter(pk=pk)
