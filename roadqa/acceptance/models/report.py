"""Reports, their numbers, and the letterhead that they are printed on."""

from typing import Any

from django.db import models
from django.db.models import Q
from django.urls import reverse

from roadqa.acceptance.models.lot import Decision, Lot
from roadqa.accounts.models import Organisation, User
from roadqa.jobs.models import Job
from roadqa.projects.models import Project, ProjectScoped, Site
from roadqa.results.models import Analysis, Test

FROZEN = "An issued report is never changed or deleted. Amend it."


class Report(models.Model):
    class Kind(models.TextChoices):
        TEST = "test", "Test report"
        LOT = "lot", "Lot report"
        PROGRESS = "progress", "Progress report"

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports")
    kind = models.CharField(max_length=10, choices=Kind)
    title = models.CharField(max_length=200)
    customer = models.TextField(max_length=500)
    remarks = models.TextField(blank=True, max_length=2000)
    amends = models.ForeignKey("self", models.RESTRICT, null=True, related_name="amendments")
    reason = models.TextField(blank=True, max_length=1000)

    lot = models.ForeignKey(Lot, models.CASCADE, null=True, related_name="reports")
    decision = models.ForeignKey(Decision, models.RESTRICT, null=True, related_name="+")
    # With no site, a progress report covers them all.
    site = models.ForeignKey(Site, models.SET_NULL, null=True, related_name="+")
    since = models.DateField(null=True)
    until = models.DateField(null=True)

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # Of the PDF. Blank until one is made.
    sha256 = models.CharField(max_length=64, blank=True)
    page_count = models.PositiveIntegerField(default=0)
    # The hashes of its first pages as pictures.
    pictures = models.JSONField(default=list)
    # Of what it says of its lot or its period, and free of ids.
    fingerprint = models.CharField(max_length=64, blank=True)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    # Its number as printed. Blank for a draft.
    reference = models.CharField(max_length=40, blank=True)
    issued_at = models.DateTimeField(null=True)
    authorised_by = models.CharField(max_length=254, blank=True)

    objects = ProjectScoped.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["amends"], condition=~Q(reference=""), name="amend_once"
            )
        ]

    def __str__(self) -> str:
        kind = self.get_kind_display()
        return f"{kind} {self.reference}" if self.reference else f"Draft {kind.lower()}"

    def save(self, **options: Any) -> None:
        self._refuse_if_issued()
        super().save(**options)

    def get_absolute_url(self) -> str:
        return reverse("report", args=[self.project_id, self.pk])

    def delete(self, *args: Any, **options: Any) -> Any:
        self._refuse_if_issued()
        return super().delete(*args, **options)

    @property
    def is_issued(self) -> bool:
        return bool(self.reference)

    @property
    def is_busy(self) -> bool:
        return self.job is not None and self.job.is_active

    @property
    def amended_by(self) -> "Report | None":
        return next((each for each in self.amendments.all() if each.is_issued), None)

    def _refuse_if_issued(self) -> None:
        if self.pk and Report.objects.filter(pk=self.pk).exclude(reference="").exists():
            raise TypeError(FROZEN)


class ReportItem(models.Model):
    """A test that a report rests on, as it was when the PDF was made."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="items")
    test = models.ForeignKey(Test, models.RESTRICT, related_name="report_items")
    # Null where the report shows the test as withdrawn.
    analysis = models.ForeignKey(Analysis, models.RESTRICT, null=True, related_name="+")
    # Of its place and description.
    fingerprint = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return f"{self.test} in {self.report}"


class Letterhead(models.Model):
    organisation = models.OneToOneField(Organisation, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200, blank=True)
    address = models.TextField(blank=True, max_length=500)
    prefix = models.SlugField("report numbers start with", max_length=20, default="R")
    # A PNG that a job wrote. What was sent waits in `sent_logo`, and is never served.
    logo = models.BinaryField(default=bytes)
    sent_logo = models.BinaryField(default=bytes)
    logo_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return self.issuer

    @classmethod
    def of(cls, organisation: Organisation) -> "Letterhead":
        kept = cls.objects.filter(organisation=organisation).first()
        return kept or cls(organisation=organisation)

    @property
    def issuer(self) -> str:
        return self.name or self.organisation.name


class ReportNumber(models.Model):
    """An organisation's register. An imported report keeps its reference, outside it."""

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    report = models.OneToOneField(Report, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organisation", "number"], name="one_report_a_number")
        ]

    def __str__(self) -> str:
        return str(self.number)
