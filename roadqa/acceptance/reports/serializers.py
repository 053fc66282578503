from typing import Any

from rest_framework import serializers as s

from roadqa.acceptance.models import Letterhead, Report
from roadqa.acceptance.reports.drafting import MOST_TESTS
from roadqa.acceptance.reports.subjects import changes_of, subject_of
from roadqa.ui.serializers import Strict, id_field


class ReportSerializer(s.ModelSerializer[Report]):
    kind = s.CharField(help_text="test, lot or progress")
    amended_by = s.IntegerField(source="amended_by.pk", allow_null=True)
    has_lost_results = s.BooleanField(help_text="A result in it is now retracted or superseded.")

    class Meta:
        model = Report
        fields = [
            *("id", "kind", "title", "customer", "remarks", "lot", "decision", "site", "since"),
            *("until", "job", "sha256", "page_count", "reference", "issued_at", "authorised_by"),
            *("amends", "reason", "amended_by", "has_lost_results", "created_at"),
        ]


class OneReportSerializer(ReportSerializer):
    tests = s.SerializerMethodField()
    changes = s.SerializerMethodField(help_text="How its data has changed since it was made.")

    class Meta(ReportSerializer.Meta):
        fields = [*ReportSerializer.Meta.fields, "tests", "changes"]

    def get_tests(self, report: Report) -> list[int]:
        return sorted(report.items.values_list("test", flat=True))

    def get_changes(self, report: Report) -> list[str]:
        return changes_of(report, subject_of(report)) if report.sha256 else []


class ReportWordsSerializer(Strict):
    title = s.CharField(max_length=200, required=False)
    customer = s.CharField(max_length=500, required=False)
    remarks = s.CharField(max_length=2000, required=False, allow_blank=True)


class ReportDraftSerializer(ReportWordsSerializer):
    kind = s.RegexField(f"^({'|'.join(Report.Kind.values)})$", help_text="test, lot or progress")
    tests = s.ListField(child=id_field(), max_length=MOST_TESTS, required=False)
    lot = id_field(required=False)
    site = id_field(required=False, help_text="Without it, progress covers every site.")
    since = s.DateField(required=False, help_text="By default, the first of the last day's month.")
    until = s.DateField(required=False, help_text="By default, today.")
    amends = id_field(required=False, help_text="An issued report. It needs a reason.")
    reason = s.CharField(max_length=1000, required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        project = self.context["project"]
        for name, own in (
            ("lot", project.lots),
            ("site", project.sites),
            ("amends", project.reports),
        ):
            if name in attrs:
                attrs[name] = own.filter(pk=attrs[name]).first()
                if attrs[name] is None:
                    raise s.ValidationError({name: "The project has none with this id."})
        ids = set(attrs.get("tests", ()))
        attrs["tests"] = list(project.tests.filter(pk__in=ids).select_related("analysis"))
        if len(attrs["tests"]) < len(ids):
            raise s.ValidationError({"tests": "Some of these are not tests of the project."})
        return attrs


class ReportIssueSerializer(Strict):
    seen = s.CharField(max_length=64, required=False, help_text="The sha256 of the draft you read.")


class LetterheadSerializer(s.ModelSerializer[Letterhead]):
    has_logo = s.SerializerMethodField()
    logo = s.FileField(write_only=True, required=False, help_text="A PNG or JPEG, as form data.")
    remove_logo = s.BooleanField(write_only=True, required=False)

    class Meta:
        model = Letterhead
        fields = ["name", "address", "prefix", "has_logo", "logo", "remove_logo"]

    def get_has_logo(self, head: Letterhead) -> bool:
        return bool(head.logo)
