import { element } from "./dom";

/** The patch of colour before a name in a key. */
export function swatch(background: string, kind = "swatch"): HTMLElement {
  const made = element("span", { class: kind });
  made.style.background = background;
  return made;
}
