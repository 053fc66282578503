from typing import Any

from django.core.management.base import BaseCommand

from roadqa.projects.models import Project
from roadqa.results.rollup.refreshing import rebuild


class Command(BaseCommand):
    help = "Works out the map's rollup anew from the measurement table."

    def handle(self, *args: Any, **options: Any) -> None:
        for project in Project.objects.all():
            rebuild(project.pk)
            self.stdout.write(f"Rebuilt {project}.")
