/** Keeps each `data-part` of a Files page current. One that has not changed is left as it is. */

import { fetchPage, noteAsSent, paced, patch, refreshGaps } from "../lib/intake/patching";
import { hasHeard } from "../lib/live";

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
  const follow = (event: Event) => {
    if (!("movesBars" in root.dataset && hasMovedBar(root, event))) refresh();
  };
  for (const topic of TOPICS) document.body.addEventListener(topic, follow);
  if (hasHeard(...TOPICS)) refresh();
  else void showGaps().catch(() => undefined);
}

/** A job that only moves on changes nothing but its bar. */
function hasMovedBar(root: HTMLElement, event: Event): boolean {
  const job = (event as CustomEvent<{ id: number; state: string; progress: number }>).detail;
  if (event.type !== "live:job" || job.state !== "running" || !job.progress) return false;
  for (const bar of root.querySelectorAll<HTMLProgressElement>(`progress[data-job-id="${job.id}"]`)) bar.value = job.progress;
  return true;
}
