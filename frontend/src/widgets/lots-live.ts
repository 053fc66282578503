/** Keeps each `data-fresh` part of a Lots page current, unless something has been typed in it. */

import { fetchPage, paced } from "../lib/intake/patching";

const GAP_MS = 1000;

/** Without its token, which differs in every copy of the page. */
const contentOf = (part: Element) => part.innerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");
const isTypedIn = (part: Element) => [...part.querySelectorAll<HTMLInputElement>("input[type=text]")].some((input) => input.value || input === document.activeElement);

export default function lotsLive(root: HTMLElement): void {
  const parts = [...root.querySelectorAll<HTMLElement>("[data-fresh]")];
  const sent = new Map(parts.map((part) => [part, contentOf(part)]));
  const refresh = paced(async () => {
    const page = await fetchPage(location.href);
    for (const shown of parts) {
      const fresh = page.getElementById(shown.id);
      if (!fresh) return location.reload();
      if (contentOf(fresh) === sent.get(shown) || isTypedIn(shown)) continue;
      sent.set(shown, contentOf(fresh));
      shown.className = fresh.className;
      shown.replaceChildren(...fresh.childNodes);
      shown.dispatchEvent(new Event("refreshed"));
    }
  }, GAP_MS);
  if (parts.length) for (const topic of ["live:lots", "live:results", "live:resync"]) document.body.addEventListener(topic, refresh);
}
