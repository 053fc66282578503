from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from roadqa.accounts.models import User
from roadqa.accounts.passwords import reset_link
from roadqa.accounts.users import account_of
from workers.refusals import Refusal


class Command(BaseCommand):
    help = "Prints a link that sets a new password for an account. It works once, within a day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    def handle(self, *args: Any, **options: Any) -> str:
        is_migrated = User._meta.db_table in connection.introspection.table_names()
        user = account_of(options["email"]) if is_migrated else None
        if user is None:
            raise CommandError(
                f"No account has the address {options['email']}. If the server's data is not in "
                f"{settings.DATA_DIR}, give its folder with --data."
            )
        try:
            return reset_link(user)
        except Refusal as refusal:
            raise CommandError(refusal.message) from refusal
