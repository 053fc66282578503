"""A project's limits. A change makes a new version, and the old ones stay as they were."""

from django.db import models

from roadqa.accounts.models import User
from roadqa.projects.models import Mix, Project, ProjectScoped
from workers.statistics.lots.rounding import rounded
from workers.texture.conversion import ConversionSettings
from workers.texture.quantities import MPD

UNSTATED = "unstated"


def usual_purposes() -> list[str]:
    return ["acceptance", "referee", UNSTATED]


class Specification(models.Model):
    """One version. The highest is in force."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="specifications")
    version = models.PositiveIntegerField()
    # What changed, in words.
    note = models.CharField(max_length=500, blank=True)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ProjectScoped.as_manager()

    class Meta:
        ordering = ["-version"]
        constraints = [
            models.UniqueConstraint(fields=["project", "version"], name="one_specification_each")
        ]

    def __str__(self) -> str:
        return f"Specification version {self.version}"


def _bound(label: str) -> "models.FloatField[float | None, float | None]":
    return models.FloatField(label, null=True, blank=True)


class Limit(models.Model):
    """Bounds are in the quantity's metric unit. They are rounded and judged in `unit`."""

    class Conversion(models.TextChoices):
        ASTM = "astm", "0.2 mm + 0.8·MPD (ASTM E1845)"
        ISO = "iso", "1.1·MPD (ISO 13473-1:2019, unconfirmed)"
        OWN = "own", "Own fit to sand patches"

    class Retests(models.TextChoices):
        REPLACE = "replace", "A retest replaces the first result"
        JOIN = "join", "A retest joins the first result"

    class Rounding(models.TextChoices):
        HALF_UP = "half_up", "Round, with a half going up"
        HALF_EVEN = "half_even", "Round, with a half going to the even digit (ASTM E29)"
        NONE = "none", "Do not round"

    class NearLimit(models.TextChoices):
        SIMPLE = "simple", "The value decides, and is marked as close"
        GUARDED = "guarded", "It neither passes nor fails: test again"
        TOLERANT = "tolerant", "It passes: the contractor has the benefit of the doubt"

    specification = models.ForeignKey(Specification, models.CASCADE, related_name="limits")
    # The same from version to version.
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=100)
    source = models.CharField("clause or source", max_length=300, blank=True)
    quantity = models.CharField(max_length=50)
    # As they were when the limit was written: stored value × factor is in this unit.
    label = models.CharField(max_length=60)
    unit = models.CharField(max_length=20, blank=True)
    factor = models.FloatField(default=1)
    layer = models.CharField(max_length=100, blank=True)
    mix = models.ForeignKey(Mix, models.RESTRICT, null=True, blank=True, related_name="+")

    least = _bound("least single value")
    greatest = _bound("greatest single value")
    mean_least = _bound("least lot mean")
    mean_greatest = _bound("greatest lot mean")
    pwl_lower = _bound("lower limit")
    pwl_upper = _bound("upper limit")
    pwl_pct = _bound("least percent within them")
    tests_required = models.PositiveIntegerField("tests required in a lot", null=True, blank=True)
    averaging_m = _bound("averaging length")
    valid_share_pct = _bound("valid share of the length (%)")

    method = models.CharField("deciding method", max_length=30)
    accepts_photosets = models.BooleanField("let photosets decide", default=False)
    conversion = models.CharField("MPD to MTD", max_length=10, choices=Conversion, blank=True)
    intercept_mm = _bound("own intercept (mm)")
    slope = _bound("own slope")
    purposes = models.JSONField("purposes that count", default=usual_purposes)
    youngest_days = models.PositiveIntegerField("least surface age (days)", null=True, blank=True)
    oldest_days = models.PositiveIntegerField("greatest surface age (days)", null=True, blank=True)
    retests = models.CharField(max_length=10, choices=Retests, default=Retests.REPLACE)

    rounding = models.CharField(max_length=10, choices=Rounding, default=Rounding.HALF_UP)
    decimals = models.PositiveSmallIntegerField("decimal places", default=2)
    uncertainty = _bound("method's uncertainty")
    near_limit = models.CharField(
        "within the uncertainty of a limit",
        max_length=10,
        choices=NearLimit,
        default=NearLimit.SIMPLE,
    )

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return self.name

    @property
    def stored_quantity(self) -> str:
        """That of the measurements which it reads."""
        return MPD.key if self.conversion else self.quantity

    @property
    def line(self) -> ConversionSettings:
        own = {"mtd_intercept_mm": self.intercept_mm, "mtd_slope": self.slope}
        return ConversionSettings.model_validate({"mtd_conversion": self.conversion, **own})

    def number_text(self, value: float | None) -> str:
        """A metric value as this limit judges it."""
        if value is None:
            return ""
        if self.rounding == self.Rounding.NONE:
            return f"{value * self.factor:z,.8g}"
        return f"{rounded(value * self.factor, self.decimals, self.rounding):z,.{self.decimals}f}"

    def text(self, value: float | None) -> str:
        return "" if value is None else f"{self.number_text(value)} {self.unit}".strip()

    def fine_text(self, value: float | None) -> str:
        """For spreads and uncertainties, which are not rounded as results are."""
        return "" if value is None else f"{value * self.factor:z.3g} {self.unit}".strip()
