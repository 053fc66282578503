/** The colours of a quantity's values, the same on every map. */

import { roundStep } from "./stations";

// Viridis and plasma: lightness rises steadily, so they read without colour vision and in print.
const MEASURED_RAMP = ["#440154", "#443983", "#31688e", "#21918c", "#35b779", "#90d743", "#fde725"];
const PREDICTED_RAMP = ["#0d0887", "#5c01a6", "#9c179e", "#cc4778", "#ed7953", "#fdb42f", "#f0f921"];

interface Coloured {
  display: { unit: string; factor: number; decimals: number };
  range: number[];
  derived: boolean;
}

export interface ColourScale {
  low: number;
  high: number;
  colours: string[];
}

/** Its ends are round in the displayed unit, so one more result seldom recolours the map. */
export function colourScale(layer: Coloured): ColourScale {
  const { factor, decimals } = layer.display;
  const [low, high] = layer.range.map((value) => value * factor);
  // Values that barely differ must not be spread over the whole ramp. Decibels are ratios already.
  const leastHalf = layer.display.unit.startsWith("dB") ? 2 : Math.abs(low + high) * 0.05;
  const half = Math.max((high - low) / 2, leastHalf, 2 * 10 ** -decimals);
  const step = Math.max(roundStep(half / 5), 10 ** -decimals);
  const middle = (low + high) / 2;
  const floor = Math.floor((middle - half) / step + 1e-9) * step;
  return {
    low: (low >= 0 ? Math.max(0, floor) : floor) / factor,
    high: (Math.ceil((middle + half) / step - 1e-9) * step) / factor,
    colours: layer.derived ? PREDICTED_RAMP : MEASURED_RAMP,
  };
}
