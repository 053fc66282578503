from django.db import models

from roadqa.projects.models import Lane, Layer


class LayerStretch(models.Model):
    """One layer over a stretch of one lane. It keeps its stations when the road changes."""

    lane = models.ForeignKey(Lane, models.RESTRICT, related_name="+")
    layer = models.ForeignKey(Layer, models.RESTRICT, related_name="+")
    # Distances along the centreline, the smaller first.
    from_m = models.FloatField()
    to_m = models.FloatField()
    # The work ran from `to_m` back to `from_m`.
    is_reversed = models.BooleanField(default=False)

    class Meta:
        abstract = True

    @property
    def ends_m(self) -> tuple[float, float]:
        """In the direction of work."""
        return (self.to_m, self.from_m) if self.is_reversed else (self.from_m, self.to_m)
