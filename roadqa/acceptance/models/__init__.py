from roadqa.acceptance.models.lot import Decision, Draw, Lot, LotsVersion, Outcome
from roadqa.acceptance.models.specification import Limit, Specification

__all__ = ["Decision", "Draw", "Limit", "Lot", "LotsVersion", "Outcome", "Specification"]
