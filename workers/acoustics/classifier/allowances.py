"""How one surface's spectrum changes with speed, gear and day, as standard deviations.

Training imitates these changes and the distance allows for them, so that a model which learnt at
one speed still knows its surfaces at another.
"""

import numpy as np

from workers.acoustics.classifier.features import FREQUENCIES_HZ, OCTAVES

# Each row by itself. The engine's tones wander through the lowest with every change of gear.
ROW_DB = np.interp(np.log(FREQUENCIES_HZ), np.log([150, 300, 600]), [6.0, 2.0, 1.0])
TILT_DB = 0.4 * OCTAVES
# Of the whole spectrum. A row is 0.22 octaves.
SHIFT_ROWS = 0.7
