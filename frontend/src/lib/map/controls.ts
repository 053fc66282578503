/** The buttons on a map's edge. */

import { type IControl, type Map, NavigationControl, ScaleControl } from "maplibre-gl";

import { element, icon } from "../dom";
import { addBasemap, BASEMAP_PREFIX, removeBasemap } from "./basemap";
import type { Network } from "./road";

const BASEMAP_CHOICE = "roadqa-basemap";

function control(content: HTMLElement): IControl {
  const box = element("div", { class: "maplibregl-ctrl maplibregl-ctrl-group" }, content);
  return { onAdd: () => box, onRemove: () => box.remove() };
}

/** Gives the function that changes the scale bar's units. */
export function addControls(map: Map, network: Network, fit: () => void): (units: Network["units"]) => void {
  const fitButton = element("button", { type: "button", title: "Show everything", "aria-label": "Show everything" }, icon("fit"));
  fitButton.addEventListener("click", fit);
  map.addControl(new NavigationControl(), "top-right");
  map.addControl(control(fitButton), "top-right");
  map.addControl(control(layerSwitch(map, network)), "top-right");
  const scale = new ScaleControl({ unit: scaleUnit(network.units) });
  map.addControl(scale, "bottom-right");
  return (units) => scale.setUnit(scaleUnit(units));
}

function scaleUnit(units: Network["units"]): "imperial" | "metric" {
  return units === "us" ? "imperial" : "metric";
}

function layerSwitch(map: Map, network: Network): HTMLElement {
  const choices = element("div", { class: "menu-items layer-switch" });
  if (network.basemap) choices.append(...basemapChoice(map, network));
  else choices.append(element("p", { class: "small muted" }, "There is no basemap, so this map contacts no outside host."));
  if (network.basemap_settings) {
    choices.append(element("a", { href: network.basemap_settings }, network.basemap ? "Change the basemap" : "Turn on a basemap"));
  } else if (!network.basemap) {
    choices.append(element("p", { class: "small muted" }, "An administrator can turn one on."));
  }
  return element("details", { class: "menu" }, element("summary", { title: "Basemap", "aria-label": "Basemap" }, icon("layers")), choices);
}

function basemapChoice(map: Map, { basemap }: Network): HTMLElement[] {
  const box = element("input", { type: "checkbox" });
  const fault = element("p", { class: "small notice warning", hidden: "" }, "The basemap did not load. Check the connection, or its address in the settings.");
  const apply = async () => {
    fault.hidden = box.disabled = true;
    removeBasemap(map);
    if (box.checked) await addBasemap(map, basemap!).catch(() => (fault.hidden = false));
    box.disabled = false;
  };
  map.on("error", (event) => {
    if ((event as { sourceId?: string }).sourceId?.startsWith(BASEMAP_PREFIX)) fault.hidden = false;
  });
  box.checked = localStorage.getItem(BASEMAP_CHOICE) !== "off";
  box.addEventListener("change", () => {
    localStorage.setItem(BASEMAP_CHOICE, box.checked ? "on" : "off");
    void apply().then(() => box.focus());
  });
  void apply();
  return [element("label", { class: "check" }, box, "Show the basemap"), fault];
}
