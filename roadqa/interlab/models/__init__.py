from roadqa.interlab.models.consortium import Consortium, JoiningLink, Member
from roadqa.interlab.models.pool import Contribution, Provenance, Record, SharedModel, Term
from roadqa.interlab.models.rounds import (
    Participant,
    Round,
    RoundAct,
    RoundFile,
    RoundItem,
    RoundResult,
)

__all__ = [
    "Consortium",
    "Contribution",
    "JoiningLink",
    "Member",
    "Participant",
    "Provenance",
    "Record",
    "Round",
    "RoundAct",
    "RoundFile",
    "RoundItem",
    "RoundResult",
    "SharedModel",
    "Term",
]
