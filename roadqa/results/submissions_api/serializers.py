from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from roadqa.jobs.models import Job
from roadqa.projects.models import Project
from roadqa.results.models import Submission, SubmissionFile, Test
from roadqa.results.submissions_api.fields import details_field, settings_field
from roadqa.ui.serializers import Strict, id_field
from roadqa.uploads.models import MAX_NAME_LENGTH, Upload
from roadqa.uploads.store import plain_name
from roadqa.web.prepared import prepared

MAX_FILES = 50
PLACE_NOTES_GIVEN = 10


class NamedUploadSerializer(serializers.Serializer[Any]):
    upload = id_field(help_text="An upload's id.")
    name = serializers.CharField(
        max_length=MAX_NAME_LENGTH, required=False, help_text="Left out, the upload's own name."
    )


class AnswerSerializer(Strict):
    method = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=30,
        help_text="Left out, it is recognised from the files.",
    )
    settings = settings_field(
        required=False, help_text="Added to those given before. Null restores a default."
    )
    details = details_field(required=False, help_text="What is known of the tests and their place.")


class NewSubmissionSerializer(AnswerSerializer):
    files = serializers.ListField(
        child=NamedUploadSerializer(),
        min_length=1,
        max_length=MAX_FILES,
        help_text="Files that are analysed together: one, or the parts of a Shapefile.",
    )
    accept_proposals = serializers.BooleanField(
        default=False, help_text="Use the proposed column mapping of a table without asking."
    )

    def validate_files(self, files: list[dict[str, Any]]) -> list[tuple[Upload, str]]:
        named = uploads_named(self.context["project"], files)
        return [(upload, plain_name(name)) for upload, name in named]


def uploads_named(project: Project, files: list[dict[str, Any]]) -> list[tuple[Upload, str]]:
    uploads = project.uploads.in_bulk([file["upload"] for file in files])
    if missing := {file["upload"] for file in files} - uploads.keys():
        raise serializers.ValidationError(f"This project has no upload {min(missing)}.")
    pairs = [(uploads[file["upload"]], file.get("name")) for file in files]
    return [(upload, name or upload.name) for upload, name in pairs]


class SubmissionFileSerializer(serializers.ModelSerializer[SubmissionFile]):
    size = serializers.IntegerField(source="upload.size")
    sha256 = serializers.CharField(source="upload.sha256")

    class Meta:
        model = SubmissionFile
        fields = ["upload", "name", "size", "sha256"]


class ProblemSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField(help_text="The cause and the remedy.")
    setting = serializers.CharField(required=False, help_text="The setting that answers it.")
    choices = serializers.ListField(child=serializers.CharField(), required=False)
    suggestion = serializers.DictField(required=False, help_text="Settings likely to succeed.")


class SubmissionSerializer(serializers.ModelSerializer[Submission]):
    state = serializers.ChoiceField(Job.State.choices, source="job.state")
    progress = serializers.FloatField(source="job.progress", help_text="From 0 to 1.")
    problem = ProblemSerializer(source="job.problem", allow_null=True)
    delay = serializers.CharField(source="job.delay", help_text="Why it waits, as for a full disk.")
    files = SubmissionFileSerializer(many=True)
    settings = settings_field()
    details = details_field()
    result = serializers.DictField(
        allow_null=True,
        help_text="Of the last analysis that succeeded: `values` and, for a table, `ranges`, with "
        "their `bases`, `notes`, `warnings` and the settings that were `inferred`.",
    )

    class Meta:
        model = Submission
        fields = [
            *("id", "name", "method", "state", "progress", "problem", "delay", "job", "files"),
            *("settings", "rig", "details", "result", "created_at"),
        ]

    def to_representation(self, instance: Submission) -> dict:
        """Read apart, a job that has just succeeded would go with the row from before it."""
        if not Submission.job.is_cached(instance):
            instance = Submission.objects.select_related("job").get(pk=instance.pk)
        return super().to_representation(instance)


class FullSubmissionSerializer(SubmissionSerializer):
    inspection = serializers.DictField(
        allow_null=True, help_text="The files' `kind`, `columns`, `preview` and `facts`."
    )
    tests = serializers.SerializerMethodField(help_text="The ids of its current tests.")
    place_notes = serializers.SerializerMethodField(help_text="Why any of them has no full place.")

    class Meta(SubmissionSerializer.Meta):
        fields = [*SubmissionSerializer.Meta.fields, "inspection", "tests", "place_notes"]

    def get_tests(self, submission: Submission) -> list[int]:
        return [pk for pk, _ in _tests_and_notes.rows(submission.pk)]

    def get_place_notes(self, submission: Submission) -> list[str]:
        notes = {note for _, note in _tests_and_notes.rows(submission.pk) if note}
        return sorted(notes)[:PLACE_NOTES_GIVEN]


@prepared
def _tests_and_notes(submission_id: int) -> QuerySet[Test, Any]:
    tests = Submission(pk=submission_id).current_tests()
    return tests.order_by("pk").values_list("pk", "place_note")


class SubmittedSerializer(FullSubmissionSerializer):
    duplicate = serializers.SerializerMethodField(help_text="The same files were sent before.")

    class Meta(FullSubmissionSerializer.Meta):
        fields = [*FullSubmissionSerializer.Meta.fields, "duplicate"]

    def get_duplicate(self, submission: Submission) -> bool:
        return self.context["duplicate"]


class MethodQuantitySerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, serializers.Field]:
        # As an attribute, `label` would hide the field's own.
        texts = {name: serializers.CharField() for name in ("key", "label", "short_label", "unit")}
        return {**texts, "decimals": serializers.IntegerField()}


class MethodSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    version = serializers.CharField()
    settings = serializers.DictField(help_text="The JSON Schema of its settings.")
    details = serializers.DictField(help_text="The JSON Schema of a submission's details.")
    quantities = MethodQuantitySerializer(many=True)
