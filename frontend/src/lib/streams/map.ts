/** Each stream's way so far, its steps, and where it is now. */

import type { Feature } from "geojson";
import type { GeoJSONSource } from "maplibre-gl";

import { type Box, boxAround, collection, createRoadMap, feature, FONT, LOWEST_LABEL_LAYER, type RoadMap } from "../map";
import { boxWithin } from "../map/road";
import { colourOf } from "./cards";
import type { Stream } from "./streams";

const SOURCE = "streams";
const LEAST_REACH_M = 30;
// A fix comes once a second, and drawing more often would only slow the cards.
const DRAW_EVERY_MS = 1000;

export async function streamsMap(container: HTMLElement, current: () => Stream[]): Promise<void> {
  const roadMap = await createRoadMap(container, { projectId: document.body.dataset.projectId!, extent: () => extentOf(current()) });
  const { map } = roadMap;
  const colour: ["get", string] = ["get", "colour"];
  const label = { "text-field": ["get", "label"] as ["get", string], "text-font": FONT, "text-size": 12, "text-anchor": "bottom" as const, "text-offset": [0, -0.8] as [number, number] };
  map.addSource(SOURCE, { type: "geojson", data: collection([]) });
  map.addLayer({ id: "stream-trails", type: "line", source: SOURCE, layout: { "line-join": "round" }, paint: { "line-color": colour, "line-width": 3 } }, LOWEST_LABEL_LAYER);
  map.addLayer({ id: "stream-points", type: "circle", source: SOURCE, filter: ["has", "label"], paint: { "circle-color": colour, "circle-radius": ["get", "radius"], "circle-stroke-color": "#fff", "circle-stroke-width": 2 } });
  map.addLayer({ id: "stream-labels", type: "symbol", source: SOURCE, filter: ["has", "label"], layout: label, paint: { "text-halo-color": "#fff", "text-halo-width": 1.5 } });

  let isFollowing = true;
  let drawn = "";
  map.on("movestart", (event) => (isFollowing &&= !event.originalEvent));
  const draw = () => {
    const features = current().flatMap(featuresOf);
    if (drawn === (drawn = JSON.stringify(features))) return;
    map.getSource<GeoJSONSource>(SOURCE)!.setData(collection(features));
    const box = extentOf(current());
    if (isFollowing && box && !(roadMap.hasView && isInSight(roadMap, box))) roadMap.fit(box);
    container.dataset.ready = "";
  };
  setInterval(draw, DRAW_EVERY_MS);
  draw();
}

/** What lies under the map's buttons is not. */
function isInSight({ map, padding }: RoadMap, [west, south, east, north]: Box): boolean {
  const { clientWidth, clientHeight } = map.getCanvas();
  const corners = [map.project([west, south]), map.project([east, north])];
  return corners.every(({ x, y }) => x >= 0 && x <= clientWidth - 0.75 * padding.right! && y >= 0 && y <= clientHeight);
}

function extentOf(streams: Stream[]): Box | null {
  const points = streams.flatMap(({ provisional: { trail = [] } }) => {
    if (!trail.length) return [];
    const [west, south, east, north] = boxWithin(trail.at(-1)!, LEAST_REACH_M);
    return [...trail, [west, south], [east, north]] as typeof trail;
  });
  return points.length ? boxAround(points) : null;
}

function featuresOf(stream: Stream): Feature[] {
  const { trail = [], steps = [] } = stream.provisional;
  const colour = colourOf(stream);
  const point = (coordinates: number[], label: string, radius: number) => feature({ type: "Point", coordinates }, { colour, label, radius });
  if (!trail.length) return [];
  return [
    feature({ type: "LineString", coordinates: trail }, { colour }),
    point(trail.at(-1)!, stream.name.replace(/ \d{4}-[\d .-]+$/, ""), 7),
    ...steps.flatMap((step) => (step.point ? [point(step.point, step.direction, 4)] : [])),
  ];
}
