/** The progress map and the lanes' bars, on the date that the slider gives. */

import { coalesced } from "../lib/coalesce";
import { partsOf } from "../lib/dom";
import { siteBars } from "../lib/progress/bars";
import { chosen, dateOf, datesOf, dayOf, type History, loadHistory, TOPICS } from "../lib/progress/history";
import type { ProgressMap } from "../lib/progress/map";

export default function progressMap(root: HTMLElement): void {
  const part = partsOf(root);
  const [slider, typed] = [part<HTMLInputElement>("slider"), part<HTMLInputElement>("date")];
  let history: History | undefined;
  let map: ProgressMap | undefined;

  const show = () => {
    if (!history) return;
    const [known, { date, plan }] = [history, chosen(history)];
    const [first, last] = datesOf(known);
    Object.assign(slider, { min: dayOf(first) - 1, max: dayOf(last), disabled: false }).value = String(dayOf(date));
    slider.setAttribute("aria-valuetext", date);
    if (document.activeElement !== typed) typed.value = date;
    part("lanes").replaceChildren(...known.sites.map((site) => siteBars(known, site, date, plan, part("lanes").clientWidth)));
    map?.showDate(known, date);
  };
  const choose = (name: string, value: string) => {
    const address = new URL(location.href);
    // With no date in its address, the page follows today.
    if (value && value !== history?.today) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
    window.history.replaceState(null, "", address);
    document.body.dispatchEvent(new Event("address-changed"));
    show();
  };
  const load = coalesced(async () => {
    history = await loadHistory(root.dataset.site);
    const isMapped = history.sites.some((site) => site.road.box);
    root.classList.toggle("unmapped", !isMapped);
    show();
    if (isMapped) map ??= await (await import("../lib/progress/map")).ProgressMap.create(part("map"), history);
    map?.showRoads(history);
    show();
  });

  slider.addEventListener("input", () => choose("on", dateOf(Number(slider.value))));
  part("today").addEventListener("click", () => choose("on", ""));
  part("when").addEventListener("submit", (event) => event.preventDefault());
  part("when").addEventListener("change", (event) => {
    const { name, value } = event.target as HTMLInputElement;
    if (name) choose(name, value);
  });
  window.addEventListener("resize", show);
  for (const topic of TOPICS) document.body.addEventListener(topic, load);
  load();
}
