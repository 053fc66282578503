from django.middleware.csrf import get_token
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Role
from roadqa.results.purposes import usual_purpose
from roadqa.workspace.field import serializers
from roadqa.workspace.field.kit import kit_of, tested_targets
from roadqa.workspace.field.recording import record_entry, recorded_before

RECEIPTS_SHOWN = 30
# The browser's own cache would outlive a sign-out.
NOT_KEPT = {"Cache-Control": "no-store"}
Receipt = serializers.FieldReceiptSerializer


class FieldView(ProjectApiView):
    read_role = write_role = Role.TECHNICIAN


class Kit(FieldView):
    @extend_schema(responses=serializers.FieldKitSerializer)
    def get(self, request: Request, **ids: int) -> Response:
        """The roads, layers, test locations and rules that a phone keeps."""
        return Response(kit_of(self.project), headers=NOT_KEPT)


class Entries(FieldView):
    @extend_schema(responses=serializers.FieldStandingSerializer)
    def get(self, request: Request, **ids: int) -> Response:
        """Who is signed in, what became of their latest entries, and which locations are tested."""
        user = self.access.user
        own = self.project.field_entries.filter(person=user).select_related("submission__job")
        standing = {"person": user.pk, "person_name": str(user), "csrf": get_token(request)}
        standing["purpose"] = usual_purpose(self.project, user)
        receipts = Receipt(own[:RECEIPTS_SHOWN], many=True).data
        progress = {"tested": tested_targets(self.project, user), "receipts": receipts}
        return Response(standing | progress, headers=NOT_KEPT)

    @extend_schema(request=serializers.FieldEntrySerializer, responses={200: Receipt, 201: Receipt})
    def post(self, request: Request, **ids: int) -> Response:
        """Record an entry. 200 means that its key came before, and that nothing was added."""
        user, sender = self.access.user, self.given(serializers.FieldKeySerializer)
        if sender["person"] != user.pk:
            raise PermissionDenied("Another person made this entry, and must sign in to send it.")
        # Before the checks, which a recorded entry may no longer pass if the road has changed.
        if earlier := recorded_before(self.project, user, sender["key"]):
            return Response(Receipt(earlier).data)
        given = self.given(serializers.FieldEntrySerializer)
        entry, is_new = record_entry(self.project, user, given)
        return Response(Receipt(entry).data, 201 if is_new else 200)
