/** The map of lots: all that a list shows, one lot, or a site that is being cut. */

import { coalesced } from "../lib/coalesce";
import { partsOf } from "../lib/dom";
import { LABELS, loadOutlines, LotLayers, type Outline, RIBBONS } from "../lib/lots/outlines";
import { pickStretch } from "../lib/lots/stretch-picker";
import { boxAround, createRoadMap } from "../lib/map";
import { boxAroundAll } from "../lib/map/road";

/** A lane stays wide enough to show its colour, however long the road. */
const widening = (zoom: number) => Math.min(3.2, Math.max(1.6, 0.4 * zoom - 2.4));

export default async function lotsMap(root: HTMLElement): Promise<void> {
  const container = partsOf(root)("map");
  const { site, lot: own } = root.dataset;
  const form = root.querySelector("form");
  const roadMap = await createRoadMap(container, { projectId: document.body.dataset.projectId!, widening, shows: (road) => !site || road.id === Number(site) });
  if (!roadMap.roads.some((road) => road.box)) return void (container.parentElement!.hidden = true);
  const layers = new LotLayers(roadMap);
  let lots: Outline[] = [];

  const boxesOf = (lot: Outline) => roadMap.roads.filter((road) => road.id === lot.site && road.box).map((road) => boxAround(road.stretch([lot.from_m, lot.to_m])));
  const load = coalesced(async () => {
    lots = (await loadOutlines(site ? `?site=${site}` : location.search)).filter((lot) => !own || lot.url === own);
    layers.show(lots);
    if (!form && !roadMap.hasView) roadMap.fit(boxAroundAll(lots.flatMap(boxesOf)));
    root.dataset.rendered = String(lots.length);
  });
  for (const topic of ["live:results", "live:sites", "live:resync"]) document.body.addEventListener(topic, load);
  load();

  if (form) return pickStretch(roadMap, () => roadMap.roads[0], form, (span) => layers.show(lots, span && { road: roadMap.roads[0], span }));
  if (own) return;
  roadMap.map.on("click", [RIBBONS, LABELS], ({ features }) => location.assign(features![0].properties.url));
  roadMap.map.on("mouseenter", [RIBBONS, LABELS], () => (roadMap.map.getCanvas().style.cursor = "pointer"));
  roadMap.map.on("mouseleave", [RIBBONS, LABELS], () => (roadMap.map.getCanvas().style.cursor = ""));
}
