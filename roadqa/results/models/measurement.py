"""The one table that the map, the strip chart and the exports read."""

from typing import Self

from django.db import models

from roadqa.accounts.models import Organisation
from roadqa.projects.models import Lane, Mix, Project, ProjectScoped, Site, WheelPath
from roadqa.results.models.test import Analysis, Test
from workers.contract import Basis, Quantity


class MeasurementQuerySet(ProjectScoped["Measurement"]):
    def current(self) -> Self:
        return self.filter(is_current=True)


class Measurement(models.Model):
    """Written in bulk by `roadqa.results.measurements`, and by nothing else."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="measurements")
    test = models.ForeignKey(Test, models.CASCADE, related_name="measurements")
    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="measurements")
    is_current = models.BooleanField()
    method = models.CharField(max_length=30)
    quantity = models.CharField(max_length=50)
    value = models.FloatField()
    uncertainty = models.FloatField(null=True)
    basis = models.CharField(max_length=12, choices=[(basis.value, basis.value) for basis in Basis])

    # As the file gave them: odometer distance for a run, stations for sections.
    given_from_m = models.FloatField(null=True)
    given_to_m = models.FloatField(null=True)
    given_wheel_path = models.CharField(max_length=10, choices=WheelPath, blank=True)

    # The rest follows the test, and is rewritten when the test or its site changes.
    tested_on = models.DateField(null=True)
    mix = models.ForeignKey(Mix, models.SET_NULL, null=True, related_name="+", db_index=False)
    site = models.ForeignKey(Site, models.SET_NULL, null=True, related_name="+", db_index=False)
    lane = models.ForeignKey(Lane, models.SET_NULL, null=True, related_name="+", db_index=False)
    wheel_path = models.CharField(max_length=10, choices=WheelPath, blank=True)
    # Along the centreline, the smaller first. A point has the two equal.
    from_m = models.FloatField(null=True)
    to_m = models.FloatField(null=True)
    # These three are of its middle.
    offset_m = models.FloatField(null=True)
    lon = models.FloatField(null=True)
    lat = models.FloatField(null=True)

    objects = MeasurementQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.quantity} = {self.value}"


class OwnQuantity(models.Model):
    """A quantity that an organisation imports from survey tables, such as IRI or density."""

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="quantities")
    key = models.SlugField(max_length=50)
    label = models.CharField("name", max_length=60)
    unit = models.CharField(max_length=20, blank=True)
    decimals = models.PositiveSmallIntegerField("decimals shown", default=2)

    class Meta:
        ordering = ["label"]
        constraints = [
            models.UniqueConstraint(fields=["organisation", "key"], name="one_quantity_a_key")
        ]

    def __str__(self) -> str:
        return self.label

    def as_quantity(self) -> Quantity:
        return Quantity(self.key, self.label, self.label, self.unit, self.decimals)
