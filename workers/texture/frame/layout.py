"""Where everything lies on the photo frame, in mm from the middle of its window.

x runs to the right and y down the page. Frames already printed depend on these numbers.
"""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]

PAPERS_MM = {"a4": (297.0, 210.0), "letter": (279.4, 215.9)}
WINDOW_MM = (140.0, 100.0)
# The window less its rim, where the cut is rough and the paper hides the pavement.
MEASURED_MM = (132.0, 92.0)
SCALE_BAR_MM = 200.0
MARKER_MM = 18.0
MARKER_CELLS = 6

_ACROSS_MM = np.linspace(-84, 84, 8)
_DOWN_MM = np.linspace(-64, 64, 6)[1:-1]
_CLOCKWISE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])

# A marker's id is its place in these, clockwise from the top left.
MARKER_CENTRES_MM: Points = np.array(
    [(x, -64) for x in _ACROSS_MM]
    + [(84, y) for y in _DOWN_MM]
    + [(-x, 64) for x in _ACROSS_MM]
    + [(-84, -y) for y in _DOWN_MM]
)
MARKER_CORNERS_MM: Points = MARKER_CENTRES_MM[:, None] + _CLOCKWISE * MARKER_MM / 2


def corners_of(size_mm: tuple[float, float]) -> Points:
    """Of a rectangle centred on the window, clockwise from the top left."""
    return _CLOCKWISE * np.array(size_mm) / 2
