/** Keeps each `data-part` of a Models page current, and keeps the boxes that someone has ticked. */

import { fetchPage, paced } from "../lib/intake/patching";

const GAP_MS = 800;
const TOPICS = ["live:models", "live:job", "live:resync", "models:changed"];

export default function liveModels(root: HTMLElement): void {
  const parts = (within: ParentNode) => [...within.querySelectorAll<HTMLElement>("[data-part]")];
  const said = new Map(parts(root).map((part) => [part.id, saying(part)]));
  const refresh = paced(async () => {
    for (const fresh of parts(await fetchPage(location.href))) {
      if (said.get(fresh.id) === saying(fresh)) continue;
      said.set(fresh.id, saying(fresh));
      for (const box of fresh.querySelectorAll<HTMLInputElement>("[type=checkbox]")) {
        box.checked = (root.querySelector<HTMLInputElement>(`#${box.id}`) ?? box).checked;
      }
      replace(document.getElementById(fresh.id), fresh);
    }
    document.body.dispatchEvent(new Event("models:shown"));
  }, GAP_MS);
  for (const topic of TOPICS) document.body.addEventListener(topic, refresh);
  // Something may have ended between the page's making and this.
  refresh();
}

/** Without its forms' tokens, which differ in every answer. */
function saying(part: HTMLElement): string {
  return part.outerHTML.replaceAll(/"csrfmiddlewaretoken" value="\w+"/g, "");
}

/** Only what differs is swapped, so a button is not taken from under a finger as a bar moves. */
function replace(shown: Element | null, fresh: HTMLElement): void {
  if (!shown) return;
  const focused = shown.contains(document.activeElement) ? document.activeElement : null;
  const [before, after] = [[...shown.children], [...fresh.children]] as HTMLElement[][];
  if (before.length !== after.length) shown.replaceChildren(...after);
  else before.forEach((child, at) => saying(child) === saying(after[at]) || child.replaceWith(after[at]));
  if (focused && !focused.isConnected) {
    (document.getElementById(focused.id) ?? (shown as HTMLElement)).focus({ preventScroll: true });
  }
}
