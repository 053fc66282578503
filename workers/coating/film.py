"""The paper's classes of a stone's surface. Light enough for the web process."""

from enum import IntEnum


class Film(IntEnum):
    BACKGROUND = 0
    BARE = 1
    INSUFFICIENT = 2
    THIN = 3
    THICK = 4


BACKGROUND, BARE, INSUFFICIENT, THIN, THICK = Film
# The order of a stone's shares, wherever they are listed.
SURFACES = (BARE, INSUFFICIENT, THIN, THICK)

NAMES = {
    BACKGROUND: "Background",
    BARE: "Bare stone",
    INSUFFICIENT: "Insufficient film",
    THIN: "Thin film",
    THICK: "Thick film",
}
# They darken as the film thickens, so their order survives any colour blindness.
COLOURS = {
    BACKGROUND: "#ffffff",
    BARE: "#f0e442",
    INSUFFICIENT: "#e69f00",
    THIN: "#cc79a7",
    THICK: "#0072b2",
}
# The paper's equation 1.
SCORE_WEIGHTS = {BARE: 0.0, INSUFFICIENT: 0.2, THIN: 0.5, THICK: 1.0}


def rgb_of(film: Film) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(COLOURS[film][1:])
    return red, green, blue
