/** The note of tests that have no position. Most results leave their number alone, and say so. */

import { hasHeard } from "../lib/live";

const TOPICS = ["live:results", "live:sites", "live:resync"];

export function followUnplaced(note: HTMLElement): void {
  let known: number | undefined = Number(note.dataset.count);
  const follow = (count?: number) => {
    if (count === undefined || count !== known) note.dispatchEvent(new Event("outdated"));
    known = count;
  };
  for (const topic of TOPICS) document.body.addEventListener(topic, (event) => follow((event as CustomEvent).detail?.unplaced));
  if (hasHeard(...TOPICS)) follow();
}
