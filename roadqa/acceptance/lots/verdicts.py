"""What judging a lot gives, alike whether it is fresh or was frozen in a decision."""

import hashlib
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np

from roadqa.acceptance.models import Decision, Limit, Lot, Outcome, Specification

REASONS = {
    "indicative": "Indicative values never decide a lot",
    "method": "Not by the limit's deciding method",
    "lane": "It has no lane, so it may not be in this lot",
    "layer": "Of another layer",
    "no_layer": "It has no layer, and the paving record gives none",
    "mix": "Of another mix",
    "relaid": "The stretch was laid, relaid or removed after this test",
    "undated": "It has no date, and the stretch has been relaid",
    "unapproved": "Not approved",
    "purpose": "Its purpose does not count for this limit",
    "no_age": "The surface's age is not known: it needs a test date and a laying date",
    "age": "The surface was too young or too old",
    "coarse": "Its values have no length, or are longer than the averaging length",
    "replaced": "Replaced by its retest",
    "repeat": "A repeat of a place already tested. To let it count, mark it as a retest",
    "sparse": "Under half of its averaging length was measured",
}
# The reasons that are put right at a desk, each with what is missing.
LACKING = {
    "no_layer": "a layer or a paving record",
    "lane": "a lane",
    "unapproved": "approval",
    "undated": "a date",
    "no_age": "a test date and a laying date",
}


class Check(NamedTuple):
    """One requirement of a limit, in words."""

    name: str
    required: str
    found: str
    outcome: str


class Counted(NamedTuple):
    """One of the values that were judged: a spot, or an averaging length. Metric, not rounded."""

    from_m: float
    to_m: float
    lane: str
    wheel_path: str
    value: float
    test_id: int
    # Against the least and greatest single value: within, close, doubtful or outside.
    state: str


class Use(NamedTuple):
    """A test's measurements in the lot that counted or, with a key of REASONS, did not."""

    test_id: int
    name: str
    tested_on: str
    method: str
    basis: str
    reason: str
    measurements: int
    mean: float

    @property
    def why(self) -> str:
        return REASONS.get(self.reason, "")


class Stretch(NamedTuple):
    from_m: float
    to_m: float
    lane: str


@dataclass
class LimitVerdict:
    limit: Limit
    outcome: str = Outcome.NOT_ENOUGH
    sentence: str = ""
    # The values judged, and the separate places that they are from.
    n: int = 0
    places: int = 0
    mean: float | None = None
    sd: float | None = None
    least: float | None = None
    greatest: float | None = None
    pwl_pct: float | None = None
    valid_share_pct: float | None = None
    checks: list[Check] = field(default_factory=list)
    # The fields of Counted, each as a list: a lot may have many thousands.
    columns: dict[str, list[Any]] = field(default_factory=dict)
    uses: list[Use] = field(default_factory=list)
    untested: list[Stretch] = field(default_factory=list)
    # Where indicative values are outside the limit, and nothing that counts is near.
    pointers: list[Stretch] = field(default_factory=list)
    measurement_ids: list[int] = field(default_factory=list)

    @property
    def values(self) -> list[Counted]:
        return list(map(Counted, *(self.columns.get(name, ()) for name in Counted._fields)))

    @property
    def counted(self) -> list[Use]:
        return [use for use in self.uses if not use.reason]

    @property
    def left_out(self) -> list[Use]:
        return [use for use in self.uses if use.reason]

    @property
    def outside(self) -> list[Use]:
        """The tests that gave a single value outside the limit."""
        ids = {each.test_id for each in self.values if each.state == "outside"}
        return [use for use in self.counted if use.test_id in ids]

    @property
    def lacks_details(self) -> bool:
        return any(use.reason in LACKING for use in self.uses)

    @property
    def tests_lacking(self) -> int:
        return max((self.limit.tests_required or 0) - self.places, 0)

    def as_json(self) -> dict[str, Any]:
        plain = {each.name: getattr(self, each.name) for each in fields(self)}
        rows = {name: [row._asdict() for row in plain[name]] for name in _ROWS}
        return plain | rows | {"limit": self.limit.number}


_ROWS: dict[str, Any] = {"checks": Check, "uses": Use, "untested": Stretch, "pointers": Stretch}


@dataclass
class Verdict:
    lot: Lot
    specification: Specification | None
    outcome: Outcome
    sentence: str
    limits: list[LimitVerdict]

    @property
    def test_ids(self) -> set[int]:
        """Of the tests that counted."""
        return {use.test_id for each in self.limits for use in each.counted}

    @property
    def fingerprint(self) -> str:
        """Free of ids and order, so that an archive's copy of the project has the same."""
        digest = hashlib.sha256(self.outcome.encode())
        for each in self.limits:
            values = np.sort(np.round(each.columns.get("value", []), 9)) + 0.0
            dates = sorted(use.tested_on for use in each.counted)
            digest.update(f"{each.limit.number} {each.outcome} {dates}".encode() + values.tobytes())
        return digest.hexdigest()


def frozen_verdict(decision: Decision) -> Verdict:
    limits = {limit.number: limit for limit in decision.specification.limits.all()}
    thawed = [
        each
        | {name: [kind(**row) for row in each[name]] for name, kind in _ROWS.items()}
        | {"limit": limits[each["limit"]]}
        for each in decision.limits
    ]
    head = decision.lot, decision.specification, Outcome(decision.outcome), decision.sentence
    return Verdict(*head, [LimitVerdict(**each) for each in thawed])
