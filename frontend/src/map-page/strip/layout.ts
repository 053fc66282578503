/** Shares the strip chart's height among its tracks, so that none is too thin to read. */

import type { Track } from "./tracks";

const HEADING_PX = 27;
const GAP_PX = 5;
const SIDE_HEADING_PX = 224;
const SIDE_HEADINGS_FROM_PX = 800;
const LEAST_PX = { classes: 28, numbers: 40 };
// Bands of classes gain little from more height.
const SPARE_SHARES = { classes: 0.15, numbers: 1 };

export interface Row {
  track: Track;
  heightPx: number;
  /** The plot's edges, which leave out a heading above it. */
  top: number;
  bottom: number;
}

export interface Layout {
  rows: Row[];
  /** Those with no room, which are offered by name. */
  leftOut: Track[];
  /** The width of the headings if they stand beside the plots, or else 0. */
  sidePx: number;
}

/** `chosen` lists the families that were put on the map, the latest last. They get room first. */
export function layoutOf(tracks: Track[], chosen: string[], widthPx: number, heightPx: number): Layout {
  const isBeside = widthPx >= SIDE_HEADINGS_FROM_PX && neededPx(tracks, HEADING_PX) > heightPx;
  const abovePx = isBeside ? GAP_PX : HEADING_PX;
  const kept = tracks.toSorted((one, other) => chosen.indexOf(other.family) - chosen.indexOf(one.family));
  while (kept.length > 1 && neededPx(kept, abovePx) > heightPx) kept.pop();
  const rows = rowsOf(tracks.filter((track) => kept.includes(track)), abovePx, heightPx);
  return { rows, leftOut: tracks.filter((track) => !kept.includes(track)), sidePx: isBeside ? SIDE_HEADING_PX : 0 };
}

function rowsOf(tracks: Track[], abovePx: number, allPx: number): Row[] {
  const sharePx = (allPx - neededPx(tracks, abovePx)) / tracks.reduce((sum, track) => sum + SPARE_SHARES[kindOf(track)], 0);
  let bottom = 0;
  return tracks.map((track) => {
    const heightPx = neededPx([track], abovePx) + sharePx * SPARE_SHARES[kindOf(track)];
    bottom += heightPx;
    return { track, heightPx, top: bottom - heightPx + abovePx, bottom };
  });
}

function neededPx(tracks: Track[], abovePx: number): number {
  return tracks.reduce((sum, track) => sum + abovePx + LEAST_PX[kindOf(track)], 0);
}

function kindOf({ layers }: Track): "classes" | "numbers" {
  return layers[0].classes.length ? "classes" : "numbers";
}
