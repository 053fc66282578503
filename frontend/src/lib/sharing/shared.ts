/** What a share link gives, and the same in the form that the progress map draws. */

import { type Network, Road } from "../map/road";
import type { History, Layer, Life } from "../progress/history";

export interface Measured {
  label: string;
  basis: string;
  display: { unit: string; factor: number; decimals: number };
  /** Site, from, to, offset and mean value. */
  pieces: [number, number, number, number, number][];
}

export interface Shared extends Pick<Network, "units" | "basemap"> {
  today: string;
  roads: ConstructorParameters<typeof Road>[0][];
  sites: { id: number; layers: Layer[]; lanes: { id: number; extents: [number, number, number][] }[] }[];
  layers: { name: string; colour: string; built_pct: number }[];
  measured: Measured[];
}

export function historyOf({ today, units, basemap, ...shared }: Shared): History {
  const roads = shared.roads.map((site) => new Road(site));
  const unknown = { design: [], surveyed: [], recorded: [], taken_up: [] };
  const sites = shared.sites.map((site) => ({
    ...site,
    road: roads.find((road) => road.id === site.id)!,
    lanes: site.lanes.map(({ id, extents }) => ({ id, ...unknown, built: extents.map((extent): Life => [...extent, today, null, true]) })),
  }));
  return { today, sites, plans: [], calendar: { weekdays: [], holidays: [] }, network: { units, basemap, basemap_settings: null, roads } };
}
