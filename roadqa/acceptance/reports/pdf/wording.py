"""Sentences that a report must get right."""

import datetime as dt

from django.utils import timezone

from roadqa.results.models import Test
from roadqa.results.records.facts import date_label
from roadqa.results.records.figures import method_label
from workers.contract import Basis
from workers.formats.pdf.document import Block, Facts, Heading, Paragraph, Tone

SIMULATED = (
    "Simulated data. This is RoadQA's sample project: nothing in this report was measured on a "
    "real road or in a real laboratory."
)
DECIDES_NOTHING = "Values marked indicative are a guide only. They decide nothing."
NOT_CERTIFIED = (
    "Where a standard is named, the calculation follows its method. The software is not certified "
    "to any standard, and this report makes no claim of accreditation."
)
BASES = {
    Basis.MEASURED: "An instrument reading, geometry, or a person's own judgement.",
    Basis.VALIDATED: "From a model checked against reference tests that it was not trained on.",
    Basis.INDICATIVE: "From a model or an estimate not checked in that way. It decides nothing.",
}
SAND_PATCH = "The sand patch follows the method of ASTM E965."
PENDULUM = "The pendulum number is the mean of the swings, corrected for temperature as shown."
METHODS = {
    "Laser profile": "MPD follows the method of ISO 13473-1. MTD is converted from it.",
    "Surface scan": "Mean profile depth follows the method of ISO 13473-1, over each line scanned.",
    "Photoset": "Heights are reconstructed from overlapping photos of a printed frame, then "
    "analysed as a scan is. No standard covers the reconstruction.",
    "Single photo": "Heights are estimated from one photo by a model. No standard covers this.",
    "Sand patch": SAND_PATCH,
    "Pendulum": PENDULUM,
    "Sand patch and pendulum": f"{SAND_PATCH} {PENDULUM}",
    "Survey table": "Values are as a survey's table gave them. They were not calculated here.",
    "Bitumen coating": "Coverage is judged from a photo or by eye, after the procedure stated.",
    "Robot survey": "Steps between layers are found from a robot's pitch and distance sensor. "
    "No standard covers this.",
    "Acoustic drive": "Levels are CPX-style: they follow the outline of ISO 11819-2, but are not "
    "CPX measurements.",
}


def method_of(test: Test) -> tuple[str, str]:
    label = method_label(test)
    return label, METHODS.get(label, "As recorded.")


def day_of(instant: dt.datetime | None) -> str:
    return date_label(timezone.localdate(instant))


def tone_of(basis: str) -> Tone:
    return "warn" if basis == Basis.INDICATIVE else ""


def basis_key() -> list[Block]:
    return [
        Heading("Basis of values", 2),
        Facts([(basis.value, meaning) for basis, meaning in BASES.items()], 1),
        Paragraph(NOT_CERTIFIED, "muted"),
    ]
