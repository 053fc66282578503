from roadqa.accounts import second_factor
from roadqa.accounts.management.one_account import AccountCommand
from roadqa.accounts.models import User


class Command(AccountCommand):
    help = "Forgets an account's authenticator app and recovery codes, for a lost phone."

    def act_on(self, user: User) -> str:
        second_factor.reset(user)
        return f"Two-step sign-in is reset for {user.email}, who is signed out everywhere."
