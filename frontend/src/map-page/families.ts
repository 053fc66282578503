/** Quantities that share a track of the strip chart. A `Quantity` names its own family. */

import type { Layer } from "./data";

const FAMILY_ORDER = ["Texture", "Friction", "Noise", "Surface", "Coating", "Layers", "Lots"];
// What each family is usually judged by. MTD is the one that lasers and sand patches share.
const LEADING_QUANTITIES = ["mtd_mm", "mpd_mm", "bpn20", "bpn", "coverage_pct"];
const OWN_FAMILY = "Other quantities";

export function familyOf(layer: Layer): string {
  return layer.family || OWN_FAMILY;
}

function rank(order: string[], name: string): number {
  return order.includes(name) ? order.indexOf(name) : order.length;
}

export function byImportance(layers: Layer[]): Layer[] {
  return layers.toSorted(
    (one, other) =>
      Number(!one.family) - Number(!other.family) ||
      rank(FAMILY_ORDER, one.family) - rank(FAMILY_ORDER, other.family) ||
      Number(one.derived) - Number(other.derived) ||
      rank(LEADING_QUANTITIES, one.key) - rank(LEADING_QUANTITIES, other.key),
  );
}

export function families(layers: Layer[]): Map<string, Layer[]> {
  const grouped = new Map<string, Layer[]>();
  for (const layer of byImportance(layers)) grouped.set(familyOf(layer), [...(grouped.get(familyOf(layer)) ?? []), layer]);
  return grouped;
}
