/** Shows a page anew when its `data-version` changes, as after an analysis, unless someone is editing it. */

import { fetchPage, paced } from "../lib/intake/patching";

const GAP_MS = 500;
const TOPICS = ["live:job", "live:results", "live:progress", "live:resync"];

export default function analysedPage(root: HTMLElement): void {
  root.addEventListener("input", (event) => (event.target as Element).closest("form[method]")?.setAttribute("data-unsaved", ""));
  const check = paced(async () => {
    const fresh = (await fetchPage(root.dataset.address!)).querySelector<HTMLElement>("[data-version]");
    if (!fresh || fresh.dataset.version === root.dataset.version) return;
    if (root.querySelector("[data-unsaved], .errorlist")) document.getElementById("page-changed")!.hidden = false;
    else location.replace(root.dataset.address!);
  }, GAP_MS);
  for (const topic of TOPICS) document.body.addEventListener(topic, check);
  // The analysis may have ended between the page's making and this.
  if (root.hasAttribute("data-analysing")) check();
}
