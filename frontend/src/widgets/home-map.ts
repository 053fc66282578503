/** All of a person's projects on one map. The list beside it says the same in words. */

import type { Feature } from "geojson";

import { token } from "../lib/dom";
import { boxAround, collection, createRoadMap, feature, FONT, type LonLat } from "../lib/map";
import type { Network } from "../lib/map/road";

interface Line {
  site: number;
  length_m: number;
  points: LonLat[];
}

interface Project {
  id: number;
  name: string;
  needs: number;
  lines: Line[];
  /** Site, distance and page of each failed or flagged lot. */
  lots: [number, number, string][];
}

export default async function homeMap(container: HTMLElement) {
  const { projects, basemap, units } = JSON.parse(container.dataset.map!) as Network & { projects: Project[] };
  const box = boxAround(projects.flatMap((project) => project.lines.flatMap((line) => line.points)));
  const network = { units, basemap, basemap_settings: null, roads: [] };
  const roadMap = await createRoadMap(container, { projectId: 0, network, extent: () => box });
  const { map } = roadMap;
  const source = (features: Feature[]) => ({ type: "geojson" as const, data: collection(features) });
  const [ink, bad, halo] = [token("asphalt"), token("bad"), { "text-halo-color": "#fff", "text-halo-width": 3 }];
  map.addSource("projects", source(projects.map(marker)));
  map.addSource("failed", source(projects.flatMap(lots)));
  map.addLayer({ id: "roads", type: "line", source: source(projects.flatMap(roads)), layout: { "line-cap": "round", "line-join": "round" }, paint: { "line-color": ink, "line-width": 5 } });
  map.addLayer({ id: "projects", type: "circle", source: "projects", paint: { "circle-radius": 8, "circle-color": ["case", ["get", "is_needed"], token("marking"), "#fff"], "circle-stroke-color": ink, "circle-stroke-width": 2.5 } });
  map.addLayer({ id: "failed", type: "circle", source: "failed", minzoom: 9, paint: { "circle-radius": 8, "circle-color": bad, "circle-stroke-color": "#fff", "circle-stroke-width": 1.5 } });
  map.addLayer({ id: "marks", type: "symbol", source: "failed", minzoom: 9, layout: { "text-field": "!", "text-font": FONT, "text-size": 12, "text-allow-overlap": true, "text-ignore-placement": true }, paint: { "text-color": "#fff" } });
  map.addLayer({ id: "names", type: "symbol", source: "projects", layout: { "text-field": ["get", "label"], "text-font": FONT, "text-size": 13, "text-variable-anchor": ["left", "right", "bottom", "top"], "text-radial-offset": 1.1, "text-max-width": 14 }, paint: { "text-color": ink, ...halo } });
  const linked = ["failed", "projects", "names", "roads"];
  map.on("click", linked, ({ features }) => location.assign(features![0].properties.path));
  map.on("mouseenter", linked, () => (map.getCanvas().style.cursor = "pointer"));
  map.on("mouseleave", linked, () => (map.getCanvas().style.cursor = ""));
  return () => roadMap.remove();
}

function roads({ id, lines }: Project): Feature[] {
  return lines.map((line) => feature({ type: "LineString", coordinates: line.points }, { path: `/projects/${id}/` }));
}

function marker({ id, name, needs, lines: [line] }: Project): Feature {
  const label = needs ? `${name}\n${needs} to look at` : name;
  return feature({ type: "Point", coordinates: along(line, line.length_m / 2) }, { label, is_needed: needs > 0, path: `/projects/${id}/` });
}

function lots({ lots, lines }: Project): Feature[] {
  return lots.flatMap(([site, distanceM, path]) =>
    lines.filter((line) => line.site === site).map((line) => feature({ type: "Point", coordinates: along(line, distanceM) }, { path })),
  );
}

function along({ points, length_m }: Line, distanceM: number): number[] {
  const at = Math.min(1, Math.max(0, distanceM / length_m)) * (points.length - 1);
  const step = Math.min(Math.floor(at), points.length - 2);
  return points[step].map((degrees, axis) => degrees + (at - step) * (points[step + 1][axis] - degrees));
}
