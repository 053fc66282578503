"""A site is one alignment, with its carriageways and lanes."""

import uuid

from django.db import models

from roadqa.projects.models.project import Project, ProjectScoped


class Direction(models.TextChoices):
    INCREASING = "increasing", "Up-chainage"
    DECREASING = "decreasing", "Down-chainage"


class SiteManager(models.Manager["Site"]):
    def get_queryset(self) -> ProjectScoped["Site"]:
        # A centreline can be megabytes; `road_of` reads and caches it.
        return ProjectScoped(self.model, using=self._db).defer("centreline")


class Site(models.Model):
    class Foot(models.TextChoices):
        INTERNATIONAL = "ft", "International foot"
        SURVEY = "us_ft", "US survey foot"

    project = models.ForeignKey(Project, models.CASCADE, related_name="sites")
    name = models.CharField(max_length=200)
    length_m = models.FloatField()
    start_station_m = models.FloatField(default=0)
    equations = models.JSONField(default=list, blank=True)
    # Null while the site is only a start and end chainage.
    centreline = models.JSONField(null=True, blank=True)
    # A code or a definition. Blank for a line that was drawn.
    crs = models.TextField(blank=True)
    # The files and the alignment that it was imported from, so that they never make it twice.
    file_name = models.CharField(max_length=255, blank=True)
    file_fingerprint = models.CharField(max_length=64, blank=True)
    file_alignment = models.TextField(blank=True)
    foot = models.CharField(max_length=10, choices=Foot, default=Foot.INTERNATIONAL)
    # Renewed by every change to the centreline, stationing or lanes, which outdates caches.
    revision = models.UUIDField(default=uuid.uuid4)

    objects = SiteManager()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_site_a_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def station_unit(self) -> str:
        return self.foot if self.project.units == Project.Units.US else "m"


class Carriageway(models.Model):
    site = models.ForeignKey(Site, models.CASCADE, related_name="carriageways")
    name = models.CharField(max_length=100)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Lane(models.Model):
    class Kind(models.TextChoices):
        LANE = "lane"
        SHOULDER = "shoulder"

    class Side(models.TextChoices):
        """Looking up-station."""

        LEFT = "left"
        RIGHT = "right"

    carriageway = models.ForeignKey(Carriageway, models.CASCADE, related_name="lanes")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.LANE)
    side = models.CharField(max_length=10, choices=Side)
    direction = models.CharField(max_length=10, choices=Direction)
    # 1 is nearest the centreline on its side.
    order = models.PositiveSmallIntegerField(default=1)
    # Empty space on its inner side, such as half a median.
    gap_m = models.FloatField(default=0)
    # Distances along the centreline. Null runs to that end of the site.
    from_m = models.FloatField(null=True, blank=True)
    to_m = models.FloatField(null=True, blank=True)
    # [distance_m, width_m] pairs, interpolated between.
    widths = models.JSONField()

    class Meta:
        ordering = ["side", "order", "pk"]

    def __str__(self) -> str:
        return self.name
