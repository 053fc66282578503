/** A long section and a time-chainage diagram for each site, drawn as it comes into view. */

import { coalesced } from "../lib/coalesce";
import { element, partsOf } from "../lib/dom";
import { dateText } from "../lib/numbers";
import { drawLongSection, drawTimeChainage } from "../lib/progress/diagrams";
import { chosen, type History, lanesAcross, loadHistory, type SiteHistory, TOPICS } from "../lib/progress/history";
import { swatch } from "../lib/swatch";

export default function progressDiagrams(root: HTMLElement): void {
  const cards = new Map<number, HTMLElement>();
  const seen = new Set<Element>();
  let history: History | undefined;

  const drawSite = (known: History, site: SiteHistory, card: HTMLElement) => {
    const [part, { date, plan }] = [partsOf(card), chosen(known)];
    const lane = site.lanes.find((each) => String(each.id) === part<HTMLSelectElement>("lane").value);
    if (!lane) return;
    part("layers").replaceChildren(...site.layers.toReversed().map(({ name, colour }) => element("li", {}, swatch(colour), name)));
    part("date").textContent = dateText(date);
    part("plan").hidden = !plan;
    part("baseline").hidden = !plan?.number;
    void drawLongSection(part("section"), site, lane, date, root.dataset.unit!, Number(root.dataset.factor));
    void drawTimeChainage(part("time"), known, site, lane, date, plan);
  };
  const show = () => {
    for (const site of history?.sites ?? []) if (seen.has(cards.get(site.id)!)) drawSite(history!, site, cards.get(site.id)!);
  };
  const watcher = new IntersectionObserver((entries) => {
    const arrived = entries.filter((entry) => entry.isIntersecting && !seen.has(entry.target));
    for (const entry of arrived) seen.add(entry.target);
    if (arrived.length) show();
  }, { rootMargin: "400px" });
  const cardOf = (site: SiteHistory) => {
    if (!cards.has(site.id)) {
      const card = root.appendChild(root.querySelector("template")!.content.firstElementChild!.cloneNode(true) as HTMLElement);
      cards.set(site.id, card);
      watcher.observe(card);
    }
    return cards.get(site.id)!;
  };
  const load = coalesced(async () => {
    history = await loadHistory(root.dataset.site);
    for (const site of history.sites) {
      const part = partsOf(cardOf(site));
      const [select, lanes] = [part<HTMLSelectElement>("lane"), lanesAcross(site)];
      const busiest = lanes.toSorted((one, other) => other.lane.built.length - one.lane.built.length)[0];
      const kept = lanes.find(({ lane }) => String(lane.id) === select.value) ?? busiest;
      part("name").textContent = site.road.name;
      select.replaceChildren(...lanes.map(({ shape }) => element("option", { value: String(shape.id) }, shape.name)));
      select.value = String(kept?.lane.id);
    }
    show();
  });

  root.addEventListener("change", show);
  document.body.addEventListener("address-changed", show);
  for (const topic of TOPICS) document.body.addEventListener(topic, load);
  load();
}
