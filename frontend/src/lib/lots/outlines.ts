/** Lots on a road map: a ribbon in each lane, and a label that gives the verdict in signs. */

import type { Feature } from "geojson";
import type { GeoJSONSource, LayerSpecification } from "maplibre-gl";

import { getJson } from "../api";
import { collection, feature, FONT, LOWEST_LABEL_LAYER, type Road, type RoadMap } from "../map";
import { interpolate, type Span } from "../map/road";
import { byZoom, restyle } from "../map/road-layers";

export const RIBBONS = "lot-ribbons";
export const LABELS = "lot-labels";
const LOOKS = {
  pass: { sign: "✓", colour: "#5cc8a1", rank: 1 },
  not_enough: { sign: "?", colour: "#e6e9ed", rank: 2 },
  fail: { sign: "✕", colour: "#b3261e", rank: 3 },
};
/** The share of a lot left bare at each end, so that neighbours with one verdict stay apart. */
const JOINT = 0.015;

export interface Outline {
  name: string;
  url: string;
  site: number;
  lane: number | null;
  from_m: number;
  to_m: number;
  standing: keyof typeof LOOKS;
  is_flagged: boolean;
}

export async function loadOutlines(search = ""): Promise<Outline[]> {
  return (await getJson<{ lots: Outline[] }>(`/api/v1/projects/${document.body.dataset.projectId}/lots/outlines/${search}`)).lots;
}

export class LotLayers {
  constructor(private readonly roadMap: RoadMap) {
    const { map } = roadMap;
    for (const id of [RIBBONS, LABELS]) map.addSource(id, { type: "geojson", data: collection([]), maxzoom: 20, tolerance: 0.2 });
    map.addLayer(this.ribbonLayer(), LOWEST_LABEL_LAYER);
    map.addLayer({
      id: LABELS, type: "symbol", source: LABELS,
      layout: {
        "text-field": ["get", "label"], "text-font": FONT, "text-size": 12, "symbol-sort-key": ["-", ["get", "rank"]],
        "text-anchor": ["get", "anchor"], "text-radial-offset": 1.1,
      },
      paint: { "text-color": ["case", ["==", ["get", "rank"], LOOKS.fail.rank], "#a8231a", "#18212b"], "text-halo-color": "#fff", "text-halo-width": 2 },
    });
  }

  showLabels(lots: Outline[]): void {
    this.fill(LABELS, lots, (road, lot) => [label(road, lot)]);
  }

  show(lots: Outline[], chosen?: { road: Road; span: Span }): void {
    const marked = chosen ? ribbons(chosen.road, null, chosen.span, { colour: "#ffc933", rank: 4 }) : [];
    const inset = ({ from_m, to_m }: Outline): Span => [from_m + JOINT * (to_m - from_m), to_m - JOINT * (to_m - from_m)];
    this.fill(RIBBONS, lots, (road, lot) => ribbons(road, lot.lane, inset(lot), { ...LOOKS[lot.standing], url: lot.url }), marked);
    this.showLabels(lots);
    restyle(this.roadMap.map, this.ribbonLayer());
  }

  private fill(source: string, lots: Outline[], draw: (road: Road, lot: Outline) => Feature[], more: Feature[] = []): void {
    const roads = new Map(this.roadMap.roads.filter((road) => road.box).map((road) => [road.id, road]));
    const features = lots.flatMap((lot) => (roads.has(lot.site) ? draw(roads.get(lot.site)!, lot) : []));
    void this.roadMap.map.getSource<GeoJSONSource>(source)!.setData(collection([...features, ...more]));
  }

  private ribbonLayer(): LayerSpecification {
    const drawn = (zoom: number) => this.roadMap.layers.across(zoom).drawn;
    return {
      id: RIBBONS, type: "line", source: RIBBONS,
      layout: { "line-join": "round", "line-sort-key": ["get", "rank"] },
      paint: {
        "line-color": ["get", "colour"],
        "line-width": byZoom((zoom) => ["max", 1, ["-", ["*", ["get", "width_m"], drawn(zoom)], 2]]),
        "line-offset": byZoom((zoom) => ["*", ["get", "middle_m"], drawn(zoom)]),
      },
    };
  }
}

function edgesOf(road: Road, laneId: number | null, atM: number): number[] {
  const lane = road.lanes.find((each) => each.id === laneId);
  return lane ? [lane.left_m, lane.right_m].map((offsets) => interpolate(lane.distance_m, offsets, atM)) : road.edgesM;
}

function ribbons(road: Road, laneId: number | null, span: Span, properties: Record<string, string | number>): Feature[] {
  const [left, right] = edgesOf(road, laneId, (span[0] + span[1]) / 2);
  return [feature({ type: "LineString", coordinates: road.stretch(span) }, { ...properties, width_m: right - left, middle_m: (left + right) / 2 })];
}

/** On its lane's side of the road. */
function label(road: Road, lot: Outline): Feature {
  const atM = (lot.from_m + lot.to_m) / 2;
  const [left, right] = edgesOf(road, lot.lane, atM);
  const isLeft = left + right < 0;
  const anchor = ["bottom", "left", "top", "right"][Math.round((road.bearing(atM) + (isLeft ? 270 : 450)) / 90) % 4];
  const { sign, rank } = LOOKS[lot.standing];
  const text = `${sign} ${lot.name}${lot.is_flagged ? " (data changed)" : ""}`;
  return feature({ type: "Point", coordinates: road.position(atM, isLeft ? left : right) }, { label: text, rank, anchor, url: lot.url });
}
