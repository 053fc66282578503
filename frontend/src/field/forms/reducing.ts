/** A reading's result with no signal, by the server's formulas and limits. The server's is stored. */

import { interpolate, type Span } from "../../lib/map/road";
import type { Rules } from "../types";

export const DIAMETER_COUNT = 4;
const ROUNDING = 1e-9;

/** Metric, under the API's names. */
export interface Reading {
  volume_ml?: number;
  diameters_mm?: number[];
  swings?: number[];
  temperature_c?: number;
}

/** With no `values` it cannot be saved, and `isFault` tells a bad reading from an unfinished one. */
export interface Reduced {
  values?: { mtdMm?: number; bpn?: number; bpn20?: number };
  note: string;
  isFault?: boolean;
  needsAnotherSwing?: boolean;
}

const mean = (numbers: number[]) => numbers.reduce((sum, each) => sum + each) / numbers.length;
const isWithin = (value: number, [least, most]: Span) => least - ROUNDING <= value && value <= most + ROUNDING;
const fault = (note: string): Reduced => ({ note, isFault: true });

export function sandPatch({ volume_ml, diameters_mm = [] }: Reading, rules: Rules): Reduced {
  if (volume_ml === undefined) return { note: "Give the volume of sand." };
  if (diameters_mm.length < DIAMETER_COUNT) return { note: `Measure ${DIAMETER_COUNT} diameters, evenly round the patch.` };
  const [least, most] = [Math.min(...diameters_mm), Math.max(...diameters_mm)];
  if (least <= 0 || volume_ml <= 0) return fault("The volume and each diameter must be above zero.");
  if (most > rules.widest_patch_mm) return fault("No sand patch is that wide. Check the numbers and their unit.");
  if (most > rules.diameter_ratio * least) return fault("These cannot be diameters of one round patch. Measure them again.");
  const mtdMm = (4000 * volume_ml) / Math.PI / mean(diameters_mm) ** 2;
  if (!isWithin(mtdMm, rules.depth_range_mm)) return fault("That depth is not possible on a road. Check the numbers and their units.");
  return { values: { mtdMm }, note: "The diameters agree." };
}

export function pendulum({ swings = [], temperature_c }: Reading, rules: Rules): Reduced {
  const counted = swings.slice(-rules.swing_count);
  if (!counted.every((swing) => isWithin(swing, rules.bpn_range))) return fault(`A swing lies between ${rules.bpn_range.join(" and ")}. Check the numbers.`);
  if (counted.length < rules.swing_count) return { note: `${counted.length} of ${rules.swing_count} swings.` };
  const [least, most] = [Math.min(...counted), Math.max(...counted)];
  const agreement = `within ${rules.swing_tolerance_bpn} BPN`;
  if (most - least > rules.swing_tolerance_bpn + ROUNDING) {
    return { ...fault(`The swings run from ${least} to ${most}. Swing again until the last ${rules.swing_count} lie ${agreement}.`), needsAnotherSwing: true };
  }
  return corrected(mean(counted), temperature_c, rules, `The swings lie ${agreement}.`);
}

function corrected(bpn: number, temperatureC: number | undefined, rules: Rules, agreed: string): Reduced {
  if (temperatureC === undefined) return { values: { bpn }, note: `${agreed} With no wet-surface temperature there is no BPN20.` };
  if (!isWithin(temperatureC, rules.temperature_range_c)) return fault("No road is tested at that temperature. Check it and its unit.");
  const table = rules.temperature_table.toSorted((one, other) => one[0] - other[0]);
  const [degrees, corrections] = [0, 1].map((column) => table.map((row) => row[column]));
  if (!isWithin(temperatureC, [degrees[0], degrees.at(-1)!])) {
    return { values: { bpn }, note: `${agreed} The temperature is outside the correction table, so there is no BPN20.` };
  }
  return { values: { bpn, bpn20: bpn + interpolate(degrees, corrections, temperatureC) }, note: agreed };
}
