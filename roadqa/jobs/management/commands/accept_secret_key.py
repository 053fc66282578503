from typing import Any

from django.core.management.base import BaseCommand

from roadqa.jobs.agreement import accept_secret_key


class Command(BaseCommand):
    help = "Make this machine's secret key the one that all machines must have."

    def handle(self, *arguments: Any, **options: Any) -> None:
        accept_secret_key()
        self.stdout.write("This is now the installation's key. Restart every machine with it.")
