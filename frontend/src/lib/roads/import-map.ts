/** A file's lines on the map, and the same in words for a map with no basemap. */

import type { ExpressionSpecification, GeoJSONSource } from "maplibre-gl";

import { element, token } from "../dom";
import { boxAround, collection, createRoadMap, feature, FONT } from "../map";
import type { AlignmentRow } from "./alignment-row";
import { inWords } from "./coordinates";

const CLICK_REACH_PX = 6;
const MOST_NAMED = 20;

const lineOf = (row: AlignmentRow) => row.preview?.coordinates ?? [];
const ifChosen = (chosen: string | number, other: string | number): ExpressionSpecification => ["case", ["get", "chosen"], chosen, other];

/** Resolves to the function that shows rows. */
export async function importMap(container: HTMLElement, toggle: (name: string) => void) {
  let shown: AlignmentRow[] = [];
  const extent = (rows = shown) => (rows.length ? boxAround(rows.flatMap(lineOf)) : null);
  const roadMap = await createRoadMap(container, { projectId: document.body.dataset.projectId!, extent });
  const { map } = roadMap;
  const source = "import";
  map.addSource(source, { type: "geojson", data: collection([]) });
  map.addLayer({
    id: "import-lines", source, type: "line", layout: { "line-join": "round", "line-cap": "round", "line-sort-key": ifChosen(1, 0) },
    paint: { "line-color": ifChosen(token("accent"), token("line-strong")), "line-width": ifChosen(4, 2) },
  });
  map.addLayer({
    id: "import-starts", source, type: "circle", filter: ["has", "start"],
    paint: { "circle-radius": 4, "circle-color": "#fff", "circle-stroke-color": token("accent"), "circle-stroke-width": 2 },
  });
  map.addLayer({
    id: "import-names", source, type: "symbol", filter: ["has", "start"],
    layout: { "text-field": ["concat", "Start of ", ["get", "name"]], "text-font": FONT, "text-size": 12, "text-variable-anchor": ["top", "bottom", "left", "right"], "text-radial-offset": 0.9 },
    paint: { "text-color": token("ink"), "text-halo-color": "#fff", "text-halo-width": 2 },
  });
  map.on("click", ({ point: { x, y } }) => {
    const [hit] = map.queryRenderedFeatures([[x - CLICK_REACH_PX, y - CLICK_REACH_PX], [x + CLICK_REACH_PX, y + CLICK_REACH_PX]], { layers: ["import-lines"] });
    if (hit) toggle(hit.properties.name);
  });

  let fitted = "";
  return (rows: AlignmentRow[]) => {
    shown = rows.filter((row) => lineOf(row).length);
    const isFew = shown.filter((row) => row.isChosen).length <= MOST_NAMED;
    const features = shown.flatMap((row) => {
      const properties = { name: row.alignment.name, chosen: row.isChosen };
      const start = feature({ type: "Point", coordinates: lineOf(row)[0] }, { ...properties, start: true });
      return [feature({ type: "LineString", coordinates: lineOf(row) }, properties), ...(row.isChosen && isFew ? [start] : [])];
    });
    void map.getSource<GeoJSONSource>(source)!.setData(collection(features));
    // Ticking a line must not move the view from under the pointer.
    if (String(extent()) !== fitted) roadMap.fit(extent());
    fitted = String(extent());
  };
}

export function whereabouts(row: AlignmentRow): HTMLElement[] {
  const { system, coordinates } = row.preview ?? {};
  if (!system || !coordinates) return [];
  const facts = { Starts: inWords(coordinates[0]), Ends: inWords(coordinates.at(-1)!), System: system.name, "Meant for": system.area };
  const terms = Object.entries(facts).flatMap(([term, text]) => (text ? [element("dt", {}, term), element("dd", {}, text)] : []));
  const doubt = system.note ? [element("p", { class: "notice warning" }, `${system.note}. It may be the wrong one.`)] : [];
  return [element("h3", {}, `Check where “${row.alignment.name}” lies`), ...doubt, element("dl", { class: "facts" }, ...terms)];
}
