import uuid

from django.utils import timezone

from tests.access.rules import ANYONE, TECHNICIAN
from tests.access.world import SECRET

RULES = [
    (TECHNICIAN, TECHNICIAN, "field field-worker field-manifest api-field-kit api-field-entries"),
    (ANYONE, ANYONE, "phone-setup phone-certificate"),
]


def add(project, people, send):
    made = {"key": uuid.uuid4(), "captured_at": timezone.now(), "summary": SECRET}
    project.field_entries.create(person=people["technician"], **made)
    return {}, {}
