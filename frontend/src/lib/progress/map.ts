/** The layer on top, painted along each lane of the road map. */

import type { Feature } from "geojson";
import { type GeoJSONSource, type LayerSpecification, Popup } from "maplibre-gl";

import { collection, createRoadMap, feature, LOWEST_LABEL_LAYER, type RoadMap } from "../map";
import { interpolate, type Lane } from "../map/road";
import { byZoom, restyle } from "../map/road-layers";
import { builtOn, described, type Extent, type History, lanesAcross, type SiteHistory } from "./history";

const SOURCE = "as-built";
/** A lane stays wide enough to show its colour, however long the road. */
const widening = (zoom: number) => Math.min(3.2, Math.max(1.6, 0.4 * zoom - 2.4));

export class ProgressMap {
  private constructor(readonly roadMap: RoadMap) {
    const { map } = roadMap;
    map.addSource(SOURCE, { type: "geojson", data: collection([]), maxzoom: 20, tolerance: 0.2 });
    map.addLayer(this.layer(), LOWEST_LABEL_LAYER);
    map.on("click", SOURCE, ({ features, lngLat }) => {
      const top = features!.reduce((one, other) => (other.properties.level > one.properties.level ? other : one));
      new Popup({ closeButton: false }).setLngLat(lngLat).setText(top.properties.label).addTo(map);
    });
  }

  static async create(container: HTMLElement, history: History): Promise<ProgressMap> {
    const options = { projectId: document.body.dataset.projectId!, network: { ...history.network, roads: [] }, widening };
    return new ProgressMap(await createRoadMap(container, options));
  }

  showRoads(history: History, roads = history.sites.map((site) => site.road)): void {
    this.roadMap.map.resize();
    this.roadMap.show(roads);
    this.roadMap.showUnits(history.network.units);
    restyle(this.roadMap.map, this.layer());
  }

  showDate(history: History, date: string): void {
    const features = history.sites
      .filter((site) => site.road.box)
      .flatMap((site) => lanesAcross(site).flatMap(({ shape, lane }) => builtOn(lane, date).flatMap((extent) => ribbons(site, shape, extent))));
    void this.roadMap.map.getSource<GeoJSONSource>(SOURCE)!.setData(collection(features));
  }

  private layer(): LayerSpecification {
    const drawn = (zoom: number) => this.roadMap.layers.across(zoom).drawn;
    return {
      id: SOURCE, type: "line", source: SOURCE,
      layout: { "line-join": "round", "line-sort-key": ["get", "level"] },
      paint: {
        "line-color": ["get", "colour"],
        "line-width": byZoom((zoom) => ["max", 1, ["-", ["*", ["get", "width_m"], drawn(zoom)], 1]]),
        "line-offset": byZoom((zoom) => ["*", ["get", "middle_m"], drawn(zoom)]),
      },
    };
  }
}

/** A line has one width, so a taper is drawn in short pieces. */
function ribbons(site: SiteHistory, lane: Lane, extent: Extent): Feature[] {
  const edges = (atM: number) => [lane.left_m, lane.right_m].map((offsets) => interpolate(lane.distance_m, offsets, atM));
  const knots = [extent.fromM, ...lane.distance_m.filter((atM) => atM > extent.fromM && atM < extent.toM), extent.toM];
  const shared = { level: extent.level, colour: site.layers[extent.level].colour, label: `${lane.name}: ${described(site, extent)}` };
  return knots.slice(1).flatMap((toM, index) => {
    const fromM = knots[index];
    const shiftM = Math.max(...edges(toM).map((offset, side) => Math.abs(offset - edges(fromM)[side])));
    const count = Math.min(20, Math.ceil(shiftM / 0.25) || 1);
    return Array.from({ length: count }, (_, piece) => {
      const at = (share: number) => fromM + ((piece + share) * (toM - fromM)) / count;
      const [left, right] = edges(at(0.5));
      return feature({ type: "LineString", coordinates: site.road.stretch([at(0), at(1)]) }, { ...shared, width_m: right - left, middle_m: (left + right) / 2 });
    });
  });
}
