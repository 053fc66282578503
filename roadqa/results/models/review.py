from typing import Any

from django.db import models

from roadqa.accounts.models import User
from roadqa.projects.models import Lane, Mix, Site
from roadqa.results.models.test import Analysis, Test

LINKS = ("analysis_id", "site_id", "lane_id", "mix_id", "retest_of_id")
WORDS = ("tested_on", "purpose", "layer", "laid_on", "wheel_path", "direction")
# To about a centimetre, so that working a place out again does not count as a move.
DECIMALS = {"lon": 7, "lat": 7, "distance_m": 2, "offset_m": 2}


class Review(models.Model):
    """The standing approval or return of a test, with what the test was at the time."""

    test = models.OneToOneField(Test, models.CASCADE, related_name="review")
    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="+")
    site = models.ForeignKey(Site, models.SET_NULL, null=True, related_name="+")
    lane = models.ForeignKey(Lane, models.SET_NULL, null=True, related_name="+")
    mix = models.ForeignKey(Mix, models.SET_NULL, null=True, related_name="+")
    retest_of = models.ForeignKey(Test, models.SET_NULL, null=True, related_name="+")
    described = models.JSONField()
    reason = models.TextField(blank=True)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    person = models.CharField(max_length=254)
    made_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Review of {self.test}"

    @staticmethod
    def deciding(test: Test) -> dict[str, Any]:
        """All of a test that can bear on a verdict, as this model's fields."""
        numbers = {name: getattr(test, name) for name in DECIMALS}
        described = {name: str(getattr(test, name)) for name in WORDS}
        described |= {n: it and round(it, DECIMALS[n]) for n, it in numbers.items()}
        links = {name: getattr(test, name) for name in LINKS}
        return links | {"described": described | {"markers": test.markers}}

    @property
    def still_holds(self) -> bool:
        return all(getattr(self, name) == it for name, it in self.deciding(self.test).items())
