from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.password_validation import validate_password

from roadqa.accounts.identities import Identity
from roadqa.accounts.models import Installation, Invitation, Organisation, User

PASSWORD_HELP = "At least 10 characters. Try a few unrelated words."


class NewAccountForm(forms.Form):
    name = forms.CharField(
        label="Your name", max_length=150, widget=forms.TextInput({"autocomplete": "name"})
    )
    email = forms.EmailField(max_length=254, widget=forms.EmailInput({"autocomplete": "username"}))
    password = forms.CharField(
        strip=False,
        max_length=200,
        help_text=PASSWORD_HELP,
        widget=forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
    )

    def __init__(self, *args: Any, **options: Any):
        super().__init__(*args, **options)
        if not settings.PASSWORDS_ENABLED:
            del self.fields["password"]

    def clean_password(self) -> str:
        typed: dict[str, Any] = self.cleaned_data
        person = User(name=typed.get("name", ""), email=typed.get("email", ""))
        validate_password(typed["password"], person)
        return typed["password"]


class NewcomerForm(NewAccountForm):
    """For an invited address that has no account yet."""

    organisation = forms.CharField(
        label="Your organisation",
        max_length=200,
        required=False,
        help_text="Leave it empty if it already uses this RoadQA: its owner can invite you in.",
    )
    kind = forms.ChoiceField(
        label="Kind of organisation",
        choices=[("", "Choose…"), *Organisation.Kind.choices],
        required=False,
    )

    def __init__(self, data: Any, invitation: Invitation, identity: Identity | None = None):
        name = identity.name if identity else ""
        super().__init__(data, initial={"email": invitation.email, "name": name})
        if identity:
            self.fields.pop("password", None)
        self.fields["email"].disabled = True
        if invitation.gives_an_organisation:
            del self.fields["organisation"], self.fields["kind"]

    def clean_kind(self) -> str:
        if self.cleaned_data.get("organisation") and not self.cleaned_data["kind"]:
            raise forms.ValidationError("Choose what kind of organisation it is.")
        return self.cleaned_data["kind"]


class SetupForm(NewAccountForm):
    organisation = forms.CharField(label="Your organisation", max_length=200)
    kind = forms.ChoiceField(label="Kind of organisation", choices=Organisation.Kind.choices)
    basemap = forms.BooleanField(
        label="Show OpenStreetMap under the road",
        required=False,
        help_text="Browsers then fetch its tiles, which tells OpenStreetMap where you are looking. "
        "Without it RoadQA contacts no outside host. You can choose another basemap later.",
    )


class NameForm(forms.Form):
    name = forms.CharField(
        max_length=150, help_text="Colleagues see it beside the tests you record."
    )


class TokenForm(forms.Form):
    name = forms.CharField(
        label="What will use it",
        max_length=100,
        widget=forms.TextInput({"placeholder": "For example, profiler van laptop"}),
    )


class OrganisationForm(forms.Form):
    name = forms.CharField(max_length=200)
    kind = forms.ChoiceField(choices=Organisation.Kind.choices)


class InvitationForm(forms.Form):
    email = forms.EmailField(max_length=254, widget=forms.EmailInput({"autocomplete": "off"}))
    is_owner = forms.BooleanField(
        label="Make them an owner",
        required=False,
        help_text="Owners invite and remove members, and manage every project of the organisation.",
    )


class RemovalForm(forms.Form):
    erase = forms.BooleanField(
        label="Also erase their name and email address from the account",
        required=False,
        help_text="Their results then show a numbered former user. This cannot be undone.",
    )


class InstallationForm(forms.ModelForm):
    class Meta:
        model = Installation
        fields = ["basemap", "basemap_url", "basemap_attribution", "basemap_hosts"]
        widgets = {"basemap": forms.RadioSelect}
        labels = {"basemap": "Source"}
        help_texts = {
            "basemap_url": "Tiles must be in Web Mercator, for example "
            "https://maps.example.org/{z}/{x}/{y}.png. WMTS takes {TileMatrix}, {TileCol} and "
            "{TileRow}. Everyone who opens a map can read this address, and any key in it.",
            "basemap_attribution": "The credit that the provider asks for. It is shown on the map.",
            "basemap_hosts": "Browsers may contact only the address's own host and these. List any "
            "that it redirects to, or that hold a style's tiles, fonts or symbols, for example "
            "tiles.example.org *.cdn.example.org",
        }
