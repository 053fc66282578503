"""Where something is: on the globe, on a site, or both."""

from django.db import models

from roadqa.projects.models.project import Project, ProjectScoped
from roadqa.projects.models.site import Lane, Site


class WheelPath(models.TextChoices):
    """As seen in the direction of travel."""

    LEFT = "left", "Left wheel path"
    CENTRE = "centre", "Between wheel paths"
    RIGHT = "right", "Right wheel path"


class Source(models.TextChoices):
    """What was given. It survives a change of centreline; the rest is worked out again."""

    GPS = "gps", "GPS"
    CLICK = "click", "Click on the map"
    CHAINAGE = "chainage", "Chainage"
    POINT = "point", "Test point"


class Placed(models.Model):
    source = models.CharField(max_length=10, choices=Source, blank=True)
    accuracy_m = models.FloatField(null=True, blank=True)
    lon = models.FloatField(null=True, blank=True)
    lat = models.FloatField(null=True, blank=True)
    site = models.ForeignKey(Site, models.SET_NULL, null=True, blank=True, related_name="+")
    lane = models.ForeignKey(Lane, models.SET_NULL, null=True, blank=True, related_name="+")
    wheel_path = models.CharField(max_length=10, choices=WheelPath, blank=True)
    # Along the centreline from its start. Stations repeat across equations; this never does.
    distance_m = models.FloatField(null=True, blank=True)
    station_m = models.FloatField(null=True, blank=True)
    # Right of the centreline, looking up-station. Null means "wherever the lane's path is".
    offset_m = models.FloatField(null=True, blank=True)
    # The road and lane by name, as the file gave them or as they were called when deleted.
    stated_site = models.CharField(max_length=255, blank=True)
    stated_lane = models.CharField(max_length=255, blank=True)
    # Why the place is incomplete, and what to do about it.
    place_note = models.TextField(blank=True)

    class Meta:
        abstract = True

    @property
    def has_place(self) -> bool:
        return self.lon is not None or self.distance_m is not None


class TestPoint(Placed):
    """A named spot that is tested more than once. Its tests move with it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="test_points")
    name = models.CharField(max_length=100)

    objects = ProjectScoped.as_manager()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_point_a_name")]

    def __str__(self) -> str:
        return self.name
