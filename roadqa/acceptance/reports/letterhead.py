"""An organisation's letterhead, which its owners set from any of its projects."""

from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from roadqa.acceptance.models import Letterhead
from roadqa.accounts.models import Organisation
from roadqa.jobs.queue import enqueue
from roadqa.projects.access import Access
from workers.refusals import Refusal

LOGO_JOB = "report-logo"
MOST_LOGO_MB = 5


def may_set_letterhead(access: Access) -> bool:
    owned = Organisation.objects.owned_by(access.user)
    return owned.filter(pk=access.project.organisation_id).exists()


def require_owner(access: Access) -> None:
    if not may_set_letterhead(access):
        raise PermissionDenied(f"Only an owner of {access.project.organisation} can change this.")


@transaction.atomic
def set_letterhead(
    access: Access, logo: UploadedFile | None = None, remove_logo: bool = False, **words: str
) -> Letterhead:
    """`words` are its name, address and prefix. A new logo shows once its job has run."""
    require_owner(access)
    changes: dict[str, object] = dict(words)
    if logo:
        if (logo.size or 0) > MOST_LOGO_MB * 10**6:
            raise Refusal("logo_too_large", f"The logo is over {MOST_LOGO_MB} MB. Save it smaller.")
        job = enqueue(LOGO_JOB, access.project, {}, label="Logo for reports", user=access.user)
        changes |= {"sent_logo": logo.read(), "logo_job": job}
    elif remove_logo:
        changes |= {"logo": b"", "sent_logo": b"", "logo_job": None}
    organisation = access.project.organisation
    return Letterhead.objects.update_or_create(organisation=organisation, defaults=changes)[0]
