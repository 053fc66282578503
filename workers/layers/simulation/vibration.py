"""Random vibration with the spectrum of a Husky robot on asphalt.

The densities are Welch estimates from run 01 of BorealTC (LaRocque and others, CC0). Slow turning
and slow changes of speed are the driver's, so those two channels are held level below 1 Hz.
"""

import numpy as np
from scipy import fft

from workers.layers.motion import Signal

BAND_CENTRES_HZ = (0.17, 0.55, 1.4, 2.8, 5.7, 11.3, 22.6, 40.0)
# Root power densities: rad/s or m/s², per √Hz.
DENSITIES = {
    "roll": (0.0039, 0.0038, 0.0051, 0.0047, 0.0074, 0.0048, 0.0046, 0.0014),
    "pitch": (0.0071, 0.011, 0.0066, 0.0062, 0.0078, 0.0088, 0.0026, 0.0011),
    "yaw": (0.0096, 0.0096, 0.0096, 0.0069, 0.008, 0.0065, 0.0011, 0.00052),
    "forward": (0.26, 0.26, 0.26, 0.26, 0.36, 0.53, 0.27, 0.16),
    "lateral": (0.1, 0.093, 0.11, 0.17, 0.39, 0.31, 0.48, 0.21),
    "up": (0.054, 0.054, 0.058, 0.06, 0.1, 0.2, 0.11, 0.1),
}


def vibration(channel: str, count: int, rate_hz: float, rng: np.random.Generator) -> Signal:
    """Below the lowest band it fades out, since shaking leads nowhere."""
    size = fft.next_fast_len(count, real=True)
    hertz = fft.rfftfreq(size, 1 / rate_hz)
    density = np.interp(hertz, (0, *BAND_CENTRES_HZ, 100), (0, *DENSITIES[channel], 0))
    spectrum = fft.rfft(rng.standard_normal(size)) * density * np.sqrt(rate_hz / 2)
    return fft.irfft(spectrum, size)[:count]
