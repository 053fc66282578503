from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from roadqa.projects.models import Project
from roadqa.uploads.models import project_folder
from roadqa.web.outages import service_away
from roadqa.workspace.handover.exporting import write_archive
from roadqa.workspace.handover.importing import import_tables, require_empty
from roadqa.workspace.handover.opening import open_archive
from workers.contract import InputFile, ignore_progress
from workers.refusals import Refusal


class Command(BaseCommand):
    help = "Writes a project's handover archive, or fills an empty project from one of any size."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["export", "import"])
        parser.add_argument("project", type=int, help="The project's id.")
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        project = Project.objects.filter(pk=options["project"]).first()
        if project is None:
            raise CommandError(f"There is no project {options['project']}.")
        try:
            (_export if options["action"] == "export" else _import)(project, options["file"])
        except (Refusal, OSError) as error:
            if service_away(error):
                raise
            raise CommandError(error) from error


def _export(project: Project, path: Path) -> None:
    """A failure leaves an earlier archive of that name as it was."""
    draft = path.with_name(f"{path.name}.part")
    try:
        write_archive(project, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _import(project: Project, path: Path) -> None:
    require_empty(project)
    with open_archive(InputFile.at(path)) as archive:
        archive.unpack_files(project_folder(project.pk), ignore_progress)
        import_tables(project, archive)
