/** Live refreshes that leave alone whatever has not changed, and whatever is being typed. */

import htmx from "htmx.org";

import { crowdGapMs } from "../live";

const LONGEST_GAP_MS = 5000;
// As the server sent it, since the element itself changes with use.
const sentAs = new WeakMap<Element, string>();

/** Runs `work` soon after it is asked for, never twice at once, and always after the last ask. */
export function paced(work: () => Promise<void>, gapMs: number): () => void {
  let [isBusy, isWanted] = [false, false];
  const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
  return async () => {
    isWanted = true;
    if (isBusy) return;
    isBusy = true;
    while (isWanted) {
      await pause(gapMs / 4);
      isWanted = false;
      const started = performance.now();
      // When the server is back, `live:resync` asks again.
      await work().catch(() => undefined);
      // A busy server is asked less often, so that watching does not slow the work.
      await pause(Math.min(Math.max(gapMs, crowdGapMs(), 2 * (performance.now() - started)), LONGEST_GAP_MS));
    }
    isBusy = false;
  };
}

export async function fetchPage(address: string): Promise<Document> {
  const response = await fetch(address, { redirect: "error" });
  if (!response.ok) throw new Error(`${address} answered ${response.status}`);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

export function noteAsSent(shown: Element): void {
  sentAs.set(shown, shown.outerHTML);
}

/** Puts `fresh` in the place of `shown`, unless the server said the same before. */
export function patch(shown: Element, fresh: HTMLElement): void {
  if (sentAs.get(shown) === fresh.outerHTML) return;
  const focused = shown.contains(document.activeElement) ? document.activeElement : null;
  noteAsSent(fresh);
  shown.replaceWith(fresh);
  htmx.process(fresh);
  if (focused) (document.getElementById(focused.id) ?? fresh).focus({ preventScroll: true });
}

/** Shows the questions of place at `address`, keeping any that someone has begun to answer. */
export async function refreshGaps(holder: HTMLElement, address: string): Promise<void> {
  const asked = [...(await fetchPage(address)).querySelectorAll<HTMLElement>("[data-gap]")];
  const shown = new Map([...holder.children].map((gap) => [gap.getAttribute("data-gap"), gap]));
  for (const fresh of asked) {
    const old = shown.get(fresh.dataset.gap!) ?? holder.appendChild(document.createElement("div"));
    if (!old.matches("[data-touched], :focus-within")) patch(old, fresh);
    shown.delete(fresh.dataset.gap!);
  }
  for (const answered of shown.values()) answered.remove();
}

document.addEventListener("input", (event) => {
  (event.target as Element).closest("[data-gap]")?.setAttribute("data-touched", "");
});
// An answer that was taken leaves the form free to be asked anew, of whatever is left.
document.addEventListener("htmx:afterRequest", (event) => {
  const form = event.target as Element;
  if ((event as CustomEvent).detail.xhr.status === 204 && form.matches("[data-gap]")) form.remove();
});
