"""A site's layer stack, as designed."""

from django.db import models

from roadqa.projects.models.project import Mix
from roadqa.projects.models.site import Lane, Site

USUAL_DENSITY_T_M3 = 2.35


class Layer(models.Model):
    site = models.ForeignKey(Site, models.CASCADE, related_name="layers")
    name = models.CharField(max_length=100)
    # 1 is the lowest.
    order = models.PositiveSmallIntegerField(default=1)
    thickness_mm = models.FloatField()
    # Compacted.
    density_t_m3 = models.FloatField(default=USUAL_DENSITY_T_M3)
    # How far it reaches past the outermost lane on each side. Otherwise it is as wide as its lane.
    extra_width_m = models.FloatField(default=0)
    mix = models.ForeignKey(Mix, models.RESTRICT, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["order", "pk"]

    def __str__(self) -> str:
        return self.name


class LayerSection(models.Model):
    """A stretch where a layer differs, or is left out. What is null stays as the layer has it."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="sections")
    # Null is every lane.
    lane = models.ForeignKey(Lane, models.CASCADE, null=True, blank=True, related_name="+")
    name = models.CharField(max_length=100, blank=True)
    # Distances along the centreline, the smaller first.
    from_m = models.FloatField()
    to_m = models.FloatField()
    is_gap = models.BooleanField(default=False)
    # In each lane that the section is for. It tapers to `end_width_m`, if that is given.
    width_m = models.FloatField(null=True, blank=True)
    end_width_m = models.FloatField(null=True, blank=True)
    thickness_mm = models.FloatField(null=True, blank=True)
    density_t_m3 = models.FloatField(null=True, blank=True)
    mix = models.ForeignKey(Mix, models.RESTRICT, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name or f"Section of {self.layer}"

    @property
    def ends_m(self) -> tuple[float, float]:
        return self.from_m, self.to_m
