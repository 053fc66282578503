/** Shows a sketch on the map, and edits it by mouse, touch and keyboard. */

import type { ExpressionSpecification, GeoJSONSource, LngLat, Map, MapMouseEvent, MapTouchEvent, Point } from "maplibre-gl";

import { token } from "../dom";
import { collection, feature, FONT, type LonLat } from "../map";
import type { Sketch } from "./sketch";

/** Further out than this, a click is hundreds of metres wide. */
export const LEAST_DRAWING_ZOOM = 9;
const REACH_PX = matchMedia("(pointer: coarse)").matches ? 20 : 10;
const DRAG_FROM_PX = 3;

interface Handle {
  index: number;
  /** The middle of the step before `index`, where a new point can go. */
  isMiddle: boolean;
}

const part = (name: string): ExpressionSpecification => ["==", ["get", "part"], name];
const pair = ({ lng, lat }: LngLat): LonLat => [Number(lng.toFixed(8)), Number(lat.toFixed(8))];
const middle = (one: LonLat, other: LonLat): LonLat => [(one[0] + other[0]) / 2, (one[1] + other[1]) / 2];

function addLayers(map: Map): void {
  const [source, accent] = ["sketch", token("accent")];
  map.addSource(source, { type: "geojson", data: collection([]) });
  map.addLayer({ id: "sketch-line", source, type: "line", layout: { "line-join": "round" }, paint: { "line-color": accent, "line-width": 3 } });
  map.addLayer({
    id: "sketch-middles", source, type: "circle", filter: part("middle"),
    paint: { "circle-radius": 3.5, "circle-color": accent, "circle-stroke-color": "#fff", "circle-stroke-width": 1 },
  });
  map.addLayer({
    id: "sketch-points", source, type: "circle", filter: part("point"),
    paint: { "circle-radius": 5.5, "circle-color": ["case", ["get", "selected"], token("marking"), "#fff"], "circle-stroke-color": accent, "circle-stroke-width": 2 },
  });
  map.addLayer({
    id: "sketch-start", source, type: "symbol", filter: ["all", part("point"), ["==", ["get", "index"], 0]],
    layout: { "text-field": "Start", "text-font": FONT, "text-size": 13, "text-offset": [0, -1.4], "text-allow-overlap": true },
    paint: { "text-color": token("ink"), "text-halo-color": "#fff", "text-halo-width": 2 },
  });
}

function draw(map: Map, { points, selected }: Sketch): void {
  const dot = (coordinates: LonLat, properties: object) => feature({ type: "Point", coordinates }, properties);
  const features = [
    ...(points.length > 1 ? [feature({ type: "LineString", coordinates: points })] : []),
    ...points.slice(1).map((point, index) => dot(middle(points[index], point), { part: "middle", index: index + 1 })),
    ...points.map((point, index) => dot(point, { part: "point", index, selected: index === selected })),
  ];
  void map.getSource<GeoJSONSource>("sketch")!.setData(collection(features));
}

/** From the sketch itself, because the drawn layers lag a frame or two behind a quick click. */
function handleAt(map: Map, { points }: Sketch, at: Point): Handle | null {
  const nearest = (places: LonLat[]) => {
    const away = places.map((place) => map.project(place).dist(at));
    const least = away.reduce((one, other) => Math.min(one, other), REACH_PX);
    return away.indexOf(least);
  };
  const index = nearest(points);
  if (index >= 0) return { index, isMiddle: false };
  const step = nearest(points.slice(1).map((point, before) => middle(points[before], point)));
  return step >= 0 ? { index: step + 1, isMiddle: true } : null;
}

function startDrag(map: Map, sketch: Sketch, event: MapMouseEvent | MapTouchEvent): void {
  const isTouch = event.type === "touchstart";
  const isPlain = isTouch ? (event as MapTouchEvent).points.length === 1 : (event as MapMouseEvent).originalEvent.button === 0;
  const handle = isPlain && handleAt(map, sketch, event.point);
  if (!handle) return;
  event.preventDefault();
  const { index, isMiddle } = handle;
  if (isMiddle) sketch.insert(index, middle(sketch.points[index - 1], sketch.points[index]));
  else sketch.amend(sketch.points, index);

  let isRecorded = isMiddle;
  const move = ({ point, lngLat }: MapMouseEvent | MapTouchEvent) => {
    if (!isRecorded && point.dist(event.point) < DRAG_FROM_PX) return;
    sketch[isRecorded ? "amend" : "edit"](sketch.points.with(index, pair(lngLat)), index);
    isRecorded = true;
  };
  const moving = map.on(isTouch ? "touchmove" : "mousemove", move);
  const ending = new AbortController();
  ending.signal.addEventListener("abort", () => moving.unsubscribe());
  for (const name of ["mouseup", "touchend", "touchcancel"]) addEventListener(name, () => ending.abort(), { signal: ending.signal });
}

export function editOnMap(map: Map, sketch: Sketch): void {
  const add = (place: LngLat) => {
    if (map.getZoom() < LEAST_DRAWING_ZOOM) map.easeTo({ center: place, zoom: map.getZoom() + 3 });
    else sketch.insert(sketch.points.length, pair(place));
  };
  const canvas = map.getCanvas();
  addLayers(map);
  draw(map, sketch);
  sketch.addEventListener("change", () => draw(map, sketch));
  map.doubleClickZoom.disable();
  map.on("mousedown", (event) => startDrag(map, sketch, event));
  map.on("touchstart", (event) => startDrag(map, sketch, event));
  map.on("click", (event) => handleAt(map, sketch, event.point) || add(event.lngLat));
  map.on("mousemove", (event) => (canvas.style.cursor = handleAt(map, sketch, event.point) ? "move" : "crosshair"));
  canvas.setAttribute("aria-label", "Map. Click to add a point, or move with the arrow keys and press Enter.");
  canvas.addEventListener("keydown", (event) => {
    if (event.key === "Enter") add(map.getCenter());
    if (event.key === "Delete" || event.key === "Backspace") sketch.removeSelected();
  });
}
