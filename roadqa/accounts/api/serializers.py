from rest_framework import serializers

from roadqa.accounts.models import (
    ApiToken,
    Installation,
    Membership,
    Organisation,
    OrganisationInvitation,
    User,
)


class OrganisationSerializer(serializers.ModelSerializer):
    kind = serializers.ChoiceField(Organisation.Kind.choices)

    class Meta:
        model = Organisation
        fields = ["id", "name", "kind"]


class PersonSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "name", "email"]


class AccountSerializer(serializers.ModelSerializer):
    has_second_factor = serializers.BooleanField()

    class Meta:
        model = User
        fields = [
            "id",
            "name",
            "email",
            "is_active",
            "is_administrator",
            "has_second_factor",
            "removed_at",
        ]


class RemovalSerializer(serializers.Serializer):
    erase = serializers.BooleanField(default=False, help_text="Erase the name and address too.")


class OwnMembershipSerializer(serializers.ModelSerializer):
    organisation = OrganisationSerializer()

    class Meta:
        model = Membership
        fields = ["organisation", "is_owner"]


class MeSerializer(serializers.ModelSerializer):
    memberships = OwnMembershipSerializer(many=True, read_only=True)

    class Meta:
        model = User
        fields = ["id", "name", "email", "is_administrator", "memberships"]
        read_only_fields = ["email", "is_administrator"]


class MemberSerializer(serializers.ModelSerializer):
    user = PersonSerializer(read_only=True)

    class Meta:
        model = Membership
        fields = ["user", "is_owner"]


class InvitationSerializer(serializers.ModelSerializer):
    invited_by = PersonSerializer(read_only=True)

    class Meta:
        model = OrganisationInvitation
        fields = ["id", "email", "is_owner", "invited_by", "expires_at"]
        read_only_fields = ["expires_at"]


class IssuedSerializer(serializers.Serializer):
    invitation = InvitationSerializer()
    link = serializers.URLField(help_text="Shown only this once.")
    emailed = serializers.BooleanField()


class TokenSerializer(serializers.ModelSerializer):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at", "last_used_at"]
        read_only_fields = ["last_used_at"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.SerializerMethodField(help_text="Shown only this once.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]

    def get_token(self, token: ApiToken) -> str:
        return self.context["secret"]


class InstallationSerializer(serializers.ModelSerializer):
    class Meta:
        model = Installation
        fields = [
            "basemap",
            "basemap_url",
            "basemap_attribution",
            "basemap_hosts",
            "requires_second_factor",
        ]
