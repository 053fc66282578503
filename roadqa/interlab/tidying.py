"""Removing previews that nobody shared, and the files of what has gone."""

from datetime import timedelta

from django.utils import timezone

from roadqa.accounts.models import Organisation
from roadqa.interlab.contributing import discard
from roadqa.interlab.models import Consortium, Contribution
from roadqa.projects.models import Project
from roadqa.uploads.removals import remove_folders

PREVIEW_LIFE = timedelta(days=14)


def discard_old_previews() -> None:
    unshared = Contribution.objects.exclude(state__in=Contribution.ONCE_SHARED)
    for contribution in unshared.filter(made_at__lt=timezone.now() - PREVIEW_LIFE):
        discard(contribution)


def remove_sample_consortia(project: Project) -> None:
    """With the imaginary laboratories in them, unless someone has put one to use."""
    for consortium in Consortium.objects.filter(sample_project=project):
        others = consortium.members.exclude(organisation=project.organisation_id)
        ids, folder = list(others.values_list("organisation", flat=True)), consortium.folder
        consortium.delete()
        Organisation.objects.filter(pk__in=ids, memberships=None, projects=None).delete()
        remove_folders([folder])
