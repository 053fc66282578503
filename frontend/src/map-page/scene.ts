/** The address and the project's data, resolved into what each part of the page shows. */

import type { Network, Road } from "../lib/map/road";
import type { Catalogue, Layer } from "./data";
import { byImportance } from "./families";
import { FILTERS, type View } from "./view";

export interface Loaded {
  network: Network;
  /** Unfiltered, so that the choices and the colour scale hold still while the filters change. */
  catalogue: Catalogue;
  /** Rises with each live change. */
  edition: number;
}

export interface Scene extends Loaded {
  layer: Layer | undefined;
  filters: Record<string, string>;
  /** The site on the strip chart. */
  road: Road | undefined;
  test: number | null;
  isTable: boolean;
  isStripTall: boolean;
}

export function sceneOf(loaded: Loaded, view: View): Scene {
  const layers = byImportance(loaded.catalogue.quantities);
  const layer = layers.find((each) => each.key === view.get("quantity")) ?? layers[0];
  return {
    ...loaded,
    layer,
    filters: usableFilters(loaded.catalogue, view),
    road: loaded.network.roads.find((road) => road.id === view.id("site")) ?? busiestRoad(loaded),
    test: view.id("test"),
    isTable: view.get("view") === "table",
    isStripTall: view.get("strip") === "tall",
  };
}

export function isFiltered(scene: Scene): boolean {
  return Object.keys(scene.filters).length > 0;
}

/** An old link may name a lane or a mix that has since gone. */
function usableFilters(catalogue: Catalogue, view: View): Record<string, string> {
  const among = (known: (string | number)[]) => (value: string) => known.map(String).includes(value);
  const isDate = (value: string) => /^[12]\d{3}-\d\d-\d\d$/.test(value) && new Date(value).toJSON()?.startsWith(value);
  const isUsable = {
    method: among(catalogue.methods.map((method) => method.key)),
    lane: among(catalogue.lanes.map((lane) => lane.id)),
    wheel_path: among(catalogue.wheel_paths.filter(Boolean)),
    mix: among(catalogue.mixes.map((mix) => mix.id)),
    date_from: isDate,
    date_to: isDate,
  };
  const filters = Object.fromEntries(FILTERS.filter((name) => isUsable[name](view.get(name))).map((name) => [name, view.get(name)]));
  if (filters.date_from > filters.date_to) [filters.date_from, filters.date_to] = [filters.date_to, filters.date_from];
  return filters;
}

function busiestRoad({ network, catalogue }: Loaded): Road | undefined {
  const counts = new Map(catalogue.sites.map((site) => [site.id, site.count]));
  const count = (road: Road) => counts.get(road.id) ?? 0;
  return network.roads.toSorted((one, other) => count(other) - count(one) || other.lengthM - one.lengthM)[0];
}

/** Calls `work` only when `key` differs from the last, so that an unchanged part is left alone. */
export function whenChanged(): (key: unknown, work: () => void) => void {
  let last: string | undefined;
  return (key, work) => {
    if (last === (last = JSON.stringify(key))) return;
    work();
  };
}
