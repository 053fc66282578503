from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from roadqa.accounts.passwords import reset_link
from roadqa.accounts.users import account_of
from workers.refusals import Refusal


class Command(BaseCommand):
    help = "Prints a link that sets a new password for an account. It works once, within a day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    def handle(self, *args: Any, **options: Any) -> str:
        user = account_of(options["email"])
        if user is None:
            raise CommandError(f"No account has the address {options['email']}.")
        try:
            return reset_link(user)
        except Refusal as refusal:
            raise CommandError(refusal.message) from refusal
