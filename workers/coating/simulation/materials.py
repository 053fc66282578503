"""Aggregates and backgrounds. Colours are linear reflectances in red, green and blue.

Thresholds are tuned on the `TUNING_` lists only, and accuracy is scored on the `SCORING_` ones.
"""

from dataclasses import dataclass

Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Aggregate:
    colour: Colour
    # A second mineral, the share of the face that it takes, and its grain as a share of a stone.
    grain_colour: Colour
    grain_share: float
    grain_size: float = 0.03


AGGREGATES = {
    "limestone": Aggregate((0.52, 0.46, 0.36), (0.44, 0.38, 0.29), 0.3, 0.08),
    "granite": Aggregate((0.46, 0.41, 0.37), (0.24, 0.22, 0.21), 0.2),
    "porphyry": Aggregate((0.33, 0.17, 0.12), (0.42, 0.3, 0.24), 0.15),
    "greywacke": Aggregate((0.22, 0.22, 0.21), (0.17, 0.17, 0.17), 0.3),
    "dolomite": Aggregate((0.44, 0.43, 0.4), (0.35, 0.33, 0.29), 0.35, 0.06),
    "pink granite": Aggregate((0.47, 0.32, 0.26), (0.26, 0.24, 0.23), 0.25, 0.04),
    "sandstone": Aggregate((0.4, 0.28, 0.15), (0.31, 0.21, 0.12), 0.3, 0.07),
    "gneiss": Aggregate((0.27, 0.28, 0.28), (0.38, 0.37, 0.35), 0.25, 0.05),
    "basalt": Aggregate((0.024, 0.024, 0.025), (0.016, 0.016, 0.017), 0.3),
}
TUNING_AGGREGATES = ("limestone", "granite", "porphyry", "greywacke")
SCORING_AGGREGATES = ("dolomite", "pink granite", "sandstone", "gneiss")

BACKGROUNDS: dict[str, Colour] = {
    "green": (0.2, 0.48, 0.07),
    "blue": (0.1, 0.22, 0.7),
    "white": (0.82, 0.82, 0.8),
    "orange": (0.78, 0.36, 0.06),
    "red": (0.6, 0.07, 0.07),
    "lime": (0.48, 0.66, 0.1),
    "violet": (0.32, 0.13, 0.6),
    "mint": (0.3, 0.62, 0.42),
    "teal": (0.08, 0.45, 0.48),
    "yellow": (0.78, 0.66, 0.08),
    "magenta": (0.62, 0.1, 0.42),
    "pale blue": (0.45, 0.6, 0.78),
}
TUNING_BACKGROUNDS = ("green", "blue", "white")
FURTHER_TUNING_BACKGROUNDS = ("orange", "red", "lime", "violet", "mint")
SCORING_BACKGROUNDS = ("teal", "yellow", "magenta", "pale blue")
