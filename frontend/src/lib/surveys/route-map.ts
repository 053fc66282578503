/** The robot's route and its steps on the map, beside the extents as they are edited. */

import type { GeoJSONSource } from "maplibre-gl";

import { token } from "../dom";
import { boxAround, collection, createRoadMap, feature, type LonLat, LOWEST_LABEL_LAYER, type Road } from "../map";
import { interpolate, type Network } from "../map/road";
import { type Draft, type Extent, FORMATION_COLOUR, type Pass } from "./draft";

export async function routeMap(container: HTMLElement, pass: Pass, network: Network, road?: Road, draft?: Draft): Promise<void> {
  const line = road?.box ? road : undefined;
  const everything = [...pass.route, ...(line ? pass.proposed.flatMap((each) => along(line, pass, each)) : [])];
  if (!everything.length) return;
  container.hidden = false;
  const roadMap = await createRoadMap(container, { projectId: document.body.dataset.projectId!, network, extent: () => boxAround(everything) });
  const { map } = roadMap;
  const extents = () => collection(line && draft ? draft.extents.map((each) => coloured(line, pass, each)) : []);
  const steps = pass.steps.flatMap(({ longitude, latitude, at_m, doubt }) => {
    const coordinates = longitude !== null ? [longitude, latitude!] : line && at_m !== null && line.position(at_m);
    return coordinates ? [feature({ type: "Point", coordinates }, { isSure: !doubt })] : [];
  });
  map.addSource("extents", { type: "geojson", data: extents() });
  map.addSource("route", { type: "geojson", data: feature({ type: "LineString", coordinates: pass.route }) });
  map.addSource("steps", { type: "geojson", data: collection(steps) });
  map.addLayer({ id: "extents", type: "line", source: "extents", paint: { "line-color": ["get", "colour"], "line-width": 10 } }, LOWEST_LABEL_LAYER);
  map.addLayer({ id: "route", type: "line", source: "route", paint: { "line-color": token("bad"), "line-width": 1.5 } }, LOWEST_LABEL_LAYER);
  map.addLayer({
    id: "steps",
    type: "circle",
    source: "steps",
    paint: { "circle-radius": 5, "circle-color": ["case", ["get", "isSure"], token("ink"), token("marking")], "circle-stroke-color": "#fff", "circle-stroke-width": 2 },
  });
  draft?.onChange(() => map.getSource<GeoJSONSource>("extents")!.setData(extents()));
  roadMap.fit(boxAround(everything));
}

function along(road: Road, pass: Pass, { from_m, to_m }: Extent): LonLat[] {
  const lane = road.lanes.find(({ id }) => id === pass.lane);
  const middleM = (atM: number) => (lane ? (interpolate(lane.distance_m, lane.left_m, atM) + interpolate(lane.distance_m, lane.right_m, atM)) / 2 : 0);
  return road.knots([from_m, to_m]).map((atM) => road.position(atM, middleM(atM)));
}

function coloured(road: Road, pass: Pass, extent: Extent) {
  const colour = pass.layers.find(({ id }) => id === extent.layer)?.colour ?? FORMATION_COLOUR;
  return feature({ type: "LineString", coordinates: along(road, pass, extent) }, { colour });
}
