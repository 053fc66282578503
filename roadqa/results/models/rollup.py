"""What `roadqa.results.rollup` works out from current measurements. It can always be rebuilt."""

from django.db import models

from roadqa.projects.models import Project


class Rolled(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    # What is rebuilt as one: a large test by its id, or a bundle of small ones by a negative one.
    owner = models.BigIntegerField()

    class Meta:
        abstract = True


class Block(Rolled):
    """A few hundred cells that lie near each other, packed as one array."""

    quantity = models.CharField(max_length=50)
    method = models.CharField(max_length=30)
    basis = models.CharField(max_length=12)
    # It serves bins of 2**first_level to 2**last_level metres.
    first_level = models.SmallIntegerField()
    last_level = models.SmallIntegerField()
    # Its extent along the sites, laid end to end by `cells.along`.
    start = models.FloatField(null=True)
    end = models.FloatField(null=True)
    west = models.FloatField(null=True)
    south = models.FloatField(null=True)
    east = models.FloatField(null=True)
    north = models.FloatField(null=True)
    cells = models.BinaryField()

    class Meta:
        indexes = [
            models.Index(fields=["owner"], name="block_owner"),
            # Holds all that a search compares, so that only the blocks it wants are read.
            models.Index(
                fields=[
                    *("project", "quantity", "last_level", "first_level"),
                    *("start", "end", "west", "south", "east", "north"),
                ],
                name="block_search",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.quantity} of {self.owner}"


class Summary(Rolled):
    """Counts and extents of an owner's measurements of one quantity, method and basis."""

    # JSON in the form of `summaries.SCHEMA`, as text so that thousands decode at once.
    facts = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["project", "owner"], name="summary_owner")]

    def __str__(self) -> str:
        return f"Summary of {self.owner}"


class Redraw(models.Model):
    """What one change to the measurements touched. A project keeps only its latest few."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    # Random, so that no version comes twice, even after a restore.
    mark = models.CharField(max_length=12)
    # Their keys, with spaces between.
    quantities = models.TextField()
    site = models.BigIntegerField(null=True)
    from_m = models.FloatField(null=True)
    to_m = models.FloatField(null=True)
    west = models.FloatField(null=True)
    south = models.FloatField(null=True)
    east = models.FloatField(null=True)
    north = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"Change to {self.quantities}"
