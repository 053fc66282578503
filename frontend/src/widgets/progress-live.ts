/** Keeps each `data-fresh` part of a Progress page current. Forms lie outside them. */

import { fetchPage, noteAsSent, paced, patch } from "../lib/intake/patching";
import { TOPICS } from "../lib/progress/history";

const GAP_MS = 200;
/** A screen in the site office stays on overnight, and must move on to the new day. */
const NEW_DAY_CHECK_MS = 15 * 60_000;

export default function progressLive(root: HTMLElement): void {
  const parts = () => document.querySelectorAll<HTMLElement>("[data-fresh]");
  parts().forEach(noteAsSent);
  const refresh = paced(async () => {
    const page = await fetchPage(location.href);
    for (const shown of parts()) {
      const fresh = page.getElementById(shown.id);
      if (fresh) patch(shown, fresh);
      else if ("reload" in shown.dataset) location.reload();
    }
  }, GAP_MS);
  const followsJobs = Boolean(root.querySelector("[data-follows-jobs]"));
  for (const topic of [...TOPICS, "address-changed", ...(followsJobs ? ["live:job"] : [])]) document.body.addEventListener(topic, refresh);
  setInterval(() => document.body.dispatchEvent(new Event("live:progress")), NEW_DAY_CHECK_MS);
  // The job may have ended between the page's making and this.
  if (followsJobs) refresh();
}
