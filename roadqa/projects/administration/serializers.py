from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from roadqa.accounts.api.serializers import (
    IssuedSerializer,
    OrganisationSerializer,
    PersonSerializer,
)
from roadqa.accounts.models import Organisation
from roadqa.projects.access import roles_of
from roadqa.projects.models import Mix, Project, ProjectInvitation, Role


class OwnOrganisationField(serializers.PrimaryKeyRelatedField):
    default_error_messages = {"does_not_exist": "You are not a member of this organisation."}

    def get_queryset(self) -> QuerySet[Organisation]:
        user = getattr(self.context.get("request"), "user", None)
        return Organisation.objects.filter(memberships__user__pk__in=[user.pk] if user else [])


class ProjectSerializer(serializers.ModelSerializer):
    organisation_name = serializers.CharField(source="organisation.name", read_only=True)
    role = serializers.SerializerMethodField(help_text="Your own role in it.")

    class Meta:
        model = Project
        fields = [
            "id",
            "name",
            "description",
            "organisation",
            "organisation_name",
            "units",
            "traffic",
            "time_zone",
            "is_sample",
            "archived_at",
            "created_at",
            "role",
        ]
        read_only_fields = ["organisation", "is_sample"]

    @extend_schema_field(serializers.ChoiceField(Role.choices))
    def get_role(self, project: Project) -> str | None:
        return self._roles[project.pk]

    @cached_property
    def _roles(self) -> dict[int, str]:
        shown: Any = self.root.instance
        projects = [shown] if isinstance(shown, Project) else shown
        return roles_of(self.context["request"].user, projects)


class NewProjectSerializer(ProjectSerializer):
    organisation = OwnOrganisationField(
        queryset=Organisation.objects.none(),
        required=False,
        help_text="May be left out if you belong to only one.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        theirs = self.context["request"].user.organisations
        if "organisation" not in attrs and len(theirs) != 1:
            raise serializers.ValidationError({"organisation": "Name one that you belong to."})
        return {"organisation": theirs[0], **attrs}


class HolderSerializer(serializers.Serializer):
    user = PersonSerializer(read_only=True)
    organisations = OrganisationSerializer(source="user.organisations", many=True, read_only=True)
    role = serializers.ChoiceField(Role.choices)
    is_owner = serializers.BooleanField(
        read_only=True, help_text="Owners of the project's organisation are always its managers."
    )


class NewRoleSerializer(serializers.Serializer):
    email = serializers.EmailField(max_length=254)
    role = serializers.ChoiceField(Role.choices)
    their_organisation = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=200,
        help_text="Needed for someone outside the project's organisation: the name of the one "
        "you expect them to be in, or an empty string for none.",
    )


class ProjectInvitationSerializer(serializers.ModelSerializer):
    invited_by = PersonSerializer(read_only=True)
    organisation = OwnOrganisationField(
        queryset=Organisation.objects.none(),
        required=False,
        allow_null=True,
        help_text="One that you own, which they then join too.",
    )

    class Meta:
        model = ProjectInvitation
        fields = ["id", "email", "role", "organisation", "invited_by", "expires_at"]
        read_only_fields = ["expires_at"]


class ProjectIssuedSerializer(IssuedSerializer):
    invitation = ProjectInvitationSerializer()  # type: ignore[assignment]


class MixSerializer(serializers.ModelSerializer):
    class Meta:
        model = Mix
        fields = ["id", "name", "kind", "nominal_size_mm", "aggregate", "binder", "laid_on"]
