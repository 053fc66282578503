from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from roadqa.jobs.agreement import accept_secret_key
from workers.refusals import Refusal


class Command(BaseCommand):
    help = "Make this machine's secret key the one that all machines must have."

    def add_arguments(self, parser: CommandParser) -> None:
        said = "Go on, though some people's two-step sign-in must then be reset."
        parser.add_argument("--old-key-is-lost", action="store_true", help=said)

    def handle(self, *arguments: Any, **options: Any) -> None:
        try:
            accept_secret_key(options["old_key_is_lost"])
        except Refusal as refusal:
            raise CommandError(refusal.message) from refusal
        self.stdout.write("This is now the installation's key. Restart every machine with it.")
