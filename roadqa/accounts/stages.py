"""Steps between a right password, or the provider's word, and a session. Every door takes them."""

from typing import Any

from allauth.account.stages import LoginStage
from django.shortcuts import redirect

from roadqa.accounts import identities, second_factor
from roadqa.accounts.identities import Identity

ALL = [f"{__name__}.{name}" for name in ("GiveCode", "LinkAccount", "SetUpCodes")]


class Step(LoginStage):
    def is_needed(self) -> bool:
        raise NotImplementedError

    def handle(self) -> tuple[Any, bool]:
        return (redirect(self.urlname) if self.is_needed() else None), True


class GiveCode(Step):
    key = urlname = "sign-in-code"

    def is_needed(self) -> bool:
        return second_factor.has_one(self.login.user)


class LinkAccount(Step):
    """After the code, so that the provider's word alone changes nothing in a guarded account."""

    key = urlname = "sign-in-link"

    @property
    def identity(self) -> Identity:
        return Identity(**self.login.state["identity"])

    def is_needed(self) -> bool:
        user = self.login.user
        if "identity" not in self.login.state:
            return False
        if user.address_is_proven:
            identities.link(user, self.identity)
        elif user.has_usable_password():
            return True
        else:
            self.take_over()
        return False

    def take_over(self) -> None:
        gave_a_code = self.login.state.get("gave_a_code", False)
        identities.take_over(self.login.user, self.identity, gave_a_code=gave_a_code)


class SetUpCodes(Step):
    key = urlname = "sign-in-set-up"

    def is_needed(self) -> bool:
        if not second_factor.is_required():
            return False
        return not self.login.state.get("gave_a_code")
