from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from roadqa.accounts.models import User
from roadqa.accounts.users import account_of
from workers.refusals import Refusal


class AccountCommand(BaseCommand):
    """A command that takes an account's address."""

    def act_on(self, user: User) -> str:
        raise NotImplementedError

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
            return self.act_on(user)
        except Refusal as refusal:
            raise CommandError(refusal.message) from refusal
