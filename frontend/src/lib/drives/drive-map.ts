/** The drive on its own map, whether or not it follows a site. */

import type { GeoJSONSource } from "maplibre-gl";

import { element, type Parts, token } from "../dom";
import { boxAround, collection, createRoadMap, feature, type LonLat, LOWEST_LABEL_LAYER } from "../map";
import { type Desk, middleS, type Segment } from "./desk";
import { type Colouring, legendOf, looksBy, swatched } from "./looks";

const REACH_PX = 24;

function endsOf(segment: Segment): LonLat[] {
  return [[segment.start_lon!, segment.start_lat!], [segment.end_lon!, segment.end_lat!]];
}

function positionAt(segment: Segment, timeS: number): LonLat {
  const [start, end] = endsOf(segment);
  const share = (timeS - segment.start_s) / (segment.end_s - segment.start_s);
  return [start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])];
}

function isLocated({ start_lon, end_lon }: Segment): boolean {
  return start_lon !== null && end_lon !== null;
}

export async function showMap(part: Parts, desk: Desk): Promise<void> {
  const located = desk.drive.segments.filter(isLocated);
  part("map-card").hidden = !located.length;
  if (!located.length) return;
  const box = boxAround(located.flatMap(endsOf));
  const roadMap = await createRoadMap(part("map"), { projectId: document.body.dataset.projectId!, extent: () => box });
  const { map } = roadMap;
  const lineOf = (segment: Segment, colour = "") => feature({ type: "LineString", coordinates: endsOf(segment) }, { colour });
  const fill = (id: string, features: ReturnType<typeof feature>[]) => void map.getSource<GeoJSONSource>(id)!.setData(collection(features));

  for (const id of ["drive", "drive-chosen", "drive-cursor"]) map.addSource(id, { type: "geojson", data: collection([]), tolerance: 0 });
  const lines = [["drive-chosen", token("accent"), 19], ["drive-chosen", token("paper"), 14], ["drive", token("ink"), 10], ["drive", null, 8]] as const;
  lines.forEach(([source, colour, widthPx], index) => {
    const paint = { "line-color": colour ?? (["get", "colour"] as ["get", string]), "line-width": widthPx };
    map.addLayer({ id: `drive-${index}`, type: "line", source, paint, layout: { "line-cap": "round" } }, LOWEST_LABEL_LAYER);
  });
  const dot = { "circle-radius": 6, "circle-color": token("bad"), "circle-stroke-color": token("paper"), "circle-stroke-width": 2 };
  map.addLayer({ id: "drive-cursor", type: "circle", source: "drive-cursor", paint: dot });
  roadMap.fit(box);

  const choice = part<HTMLSelectElement>("colouring");
  const colour = () => {
    const colouring = choice.value as Colouring;
    const lookOf = looksBy(desk, colouring);
    fill("drive", located.map((segment) => lineOf(segment, lookOf(segment).colour)));
    part("legend").replaceChildren(...legendOf(desk, colouring).map((look) => element("li", {}, ...swatched(look))));
  };
  choice.addEventListener("change", colour);
  desk.watch(["labels"], colour);
  desk.watch(["choice"], () => {
    const spans = desk.chosenSpans;
    const chosen = located.filter((segment) => spans.some(([fromS, toS]) => fromS <= middleS(segment) && middleS(segment) <= toS));
    fill("drive-chosen", chosen.map((segment) => lineOf(segment)));
  });
  desk.watch(["cursor"], () => {
    fill("drive-cursor", isLocated(desk.segment) ? [feature({ type: "Point", coordinates: positionAt(desk.segment, desk.cursorS) })] : []);
  });
  map.on("click", ({ point }) => {
    const gapsPx = located.map((segment) => map.project(positionAt(segment, middleS(segment))).dist(point));
    const nearest = located[gapsPx.indexOf(Math.min(...gapsPx))];
    const [start, end] = endsOf(nearest).map((each) => map.project(each));
    if (Math.min(...gapsPx) <= REACH_PX + start.dist(end) / 2) desk.pick(middleS(nearest));
  });
  void map.once("idle").then(() => (part("map").dataset.segments = String(located.length)));
}
