/** Finds the tests behind what was clicked. */

import { type Layer, loadRows, type Query, type Reading, type Row } from "./data";
import type { Scene } from "./scene";

const MOST_READINGS = 8;
const ROWS_A_READING = 60;
// Tiles and bins round their ends.
const ROUNDING_M = 0.01;

export interface Hit {
  layer: Layer;
  /** One test's values there. */
  rows: Row[];
  test: number;
}

export interface Hits {
  hits: Hit[];
  isPartial: boolean;
}

export function onlyTest(readings: Reading[]): number | undefined {
  return readings.every((each) => each.test === readings[0].test) ? readings[0].test : undefined;
}

function whereIs({ site, lane, wheel_path, from_m, to_m, isSpot, box }: Reading): Query {
  if (site === undefined || from_m === undefined || to_m === undefined) return { bbox: box?.join() };
  // A length's neighbours touch its ends, and are no part of it.
  const marginM = isSpot || to_m - from_m < 3 * ROUNDING_M ? ROUNDING_M : -ROUNDING_M;
  return { site, lane, wheel_path, from_m: from_m - marginM, to_m: to_m + marginM };
}

export async function testsBehind(scene: Scene, readings: Reading[]): Promise<Hits> {
  const asked = readings.slice(0, MOST_READINGS);
  const pages = await Promise.all(
    asked.map((reading) => {
      const { quantity, method, test } = reading;
      return loadRows({ ...scene.filters, quantity, method, test, ...whereIs(reading), page_size: ROWS_A_READING });
    }),
  );
  const byTest = new Map<number, Hit>();
  pages.forEach(({ results }, index) => {
    const layer = scene.catalogue.quantities.find((each) => each.key === asked[index].quantity)!;
    for (const row of results) {
      if (row.test === null) continue;
      const hit = byTest.get(row.test) ?? { layer, rows: [], test: row.test };
      if (hit.layer === layer) hit.rows.push(row);
      byTest.set(row.test, hit);
    }
  });
  const isPartial = asked.length < readings.length || pages.some((page, index) => !asked[index].test && page.count > ROWS_A_READING);
  return { hits: [...byTest.values()], isPartial };
}
