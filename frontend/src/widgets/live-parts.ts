/** Keeps each `data-part` of a Files page current. One that has not changed is left as it is. */

import { fetchPage, noteAsSent, paced, patch, refreshGaps } from "../lib/intake/patching";

const GAP_MS = 600;
const TOPICS = ["live:job", "live:results", "live:sites", "live:resync", "intake:changed"];

export default function liveParts(root: HTMLElement): void {
  for (const part of root.querySelectorAll("[data-part]")) noteAsSent(part);
  const gaps = root.querySelector<HTMLElement>("[data-places]");
  const showGaps = async () => void (gaps && (await refreshGaps(gaps, gaps.dataset.places!)));
  const refresh = paced(async () => {
    for (const fresh of (await fetchPage(location.href)).querySelectorAll<HTMLElement>("[data-part]")) {
      const shown = document.getElementById(fresh.id);
      if (shown) patch(shown, fresh);
    }
    await showGaps();
  }, GAP_MS);
  for (const topic of TOPICS) document.body.addEventListener(topic, refresh);
  // Something may have ended between the page's making and this.
  refresh();
}
