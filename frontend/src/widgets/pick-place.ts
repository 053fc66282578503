/**
 * `<div class="road-map" data-widget="pick-place" data-lon="lon" data-lat="lat">` fills the inputs
 * of those names, in its own form if it has one, from a click or a dragged marker. With the map in
 * focus, the arrow keys move it and Enter picks its middle.
 */

import { type LngLat, Marker } from "maplibre-gl";

import { token } from "../lib/dom";
import { createRoadMap, type LonLat } from "../lib/map";

const PLACE_ZOOM = 18;

function inputNamed(container: HTMLElement, name: string): HTMLInputElement {
  return (container.closest("form") ?? document).querySelector(`input[name="${CSS.escape(name)}"]`)!;
}

function placeIn(inputs: HTMLInputElement[]): LonLat | null {
  const [lon, lat] = inputs.map((input) => Number.parseFloat(input.value));
  return Math.abs(lon) <= 180 && Math.abs(lat) <= 90 ? [lon, lat] : null;
}

export default async function pickPlace(container: HTMLElement) {
  const inputs = [container.dataset.lon ?? "lon", container.dataset.lat ?? "lat"].map((name) => inputNamed(container, name));
  const start = placeIn(inputs);
  const roadMap = await createRoadMap(container, {
    projectId: container.dataset.projectId ?? document.body.dataset.projectId!,
    camera: start ? { center: start, zoom: PLACE_ZOOM } : undefined,
  });
  const { map } = roadMap;
  const marker = new Marker({ draggable: true, color: token("accent") });

  const showTyped = () => {
    const place = placeIn(inputs);
    if (!place) return void marker.remove();
    marker.setLngLat(place).addTo(map);
    if (!map.getBounds().contains(place)) map.jumpTo({ center: place });
  };
  const pick = (place: LngLat) => {
    place.wrap().toArray().forEach((degrees, index) => (inputs[index].value = degrees.toFixed(7)));
    for (const input of inputs) input.dispatchEvent(new Event("change", { bubbles: true }));
  };

  for (const input of inputs) input.addEventListener("change", showTyped);
  map.on("click", (event) => pick(event.lngLat));
  marker.on("dragend", () => pick(marker.getLngLat()));
  map.getCanvas().addEventListener("keydown", (event) => event.key === "Enter" && pick(map.getCenter()));
  map.getCanvas().setAttribute("aria-label", "Map. Click the place, or move with the arrow keys and press Enter.");
  map.getCanvas().style.cursor = "crosshair";
  showTyped();
  return () => roadMap.remove();
}
