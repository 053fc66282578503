/** Shows a survey anew when its analysis or confirmation changes, unless someone is editing it. */

import { fetchPage, paced } from "../lib/intake/patching";

const GAP_MS = 500;
const TOPICS = ["live:job", "live:results", "live:progress", "live:resync"];

export default function surveyPage(root: HTMLElement): void {
  root.addEventListener("input", (event) => (event.target as Element).closest("form[method]")?.setAttribute("data-unsaved", ""));
  const check = paced(async () => {
    const fresh = (await fetchPage(root.dataset.address!)).querySelector<HTMLElement>("[data-version]");
    if (!fresh || fresh.dataset.version === root.dataset.version) return;
    if (root.querySelector("[data-unsaved], .errorlist")) document.getElementById("survey-changed")!.hidden = false;
    else location.replace(root.dataset.address!);
  }, GAP_MS);
  for (const topic of TOPICS) document.body.addEventListener(topic, check);
  // The analysis may have ended between the page's making and this.
  if (root.hasAttribute("data-analysing")) check();
}
