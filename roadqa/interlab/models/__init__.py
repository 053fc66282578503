from roadqa.interlab.models.consortium import Consortium, JoiningLink, Member
from roadqa.interlab.models.pool import Contribution, Provenance, Record, SharedModel, Term

__all__ = [
    "Consortium",
    "Contribution",
    "JoiningLink",
    "Member",
    "Provenance",
    "Record",
    "SharedModel",
    "Term",
]
