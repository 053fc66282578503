"""`Authorization: Bearer TOKEN` for the API."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BasicAuthentication, TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from roadqa.accounts.models import User
from roadqa.accounts.tokens import user_of_token


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = user_of_token(key)
        if user is None:
            raise AuthenticationFailed(
                "This token is unknown or revoked. Make a new one on your account page."
            )
        return user, None


class TokenAsPassword(BasicAuthentication):
    """For a GIS, which knows only user names and passwords. A person's password never works."""

    www_authenticate_realm = "RoadQA: give an API token as the password"

    def authenticate_credentials(self, userid: str, password: str, request: Any = None) -> Any:
        return BearerAuthentication().authenticate_credentials(password)


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class PasswordScheme(OpenApiAuthenticationExtension):
    target_class = TokenAsPassword
    name = "token_as_password"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "basic"}
