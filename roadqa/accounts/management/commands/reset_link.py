from roadqa.accounts.management.one_account import AccountCommand
from roadqa.accounts.models import User
from roadqa.accounts.passwords import reset_link


class Command(AccountCommand):
    help = "Prints a link that sets a new password for an account. It works once, within a day."

    def act_on(self, user: User) -> str:
        return reset_link(user)
