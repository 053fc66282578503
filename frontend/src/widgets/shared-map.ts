/** The page of a share link. With no session there is no socket, so it asks again now and then. */

import { ApiError, getJson } from "../lib/api";
import { coalesced } from "../lib/coalesce";
import { element, partsOf } from "../lib/dom";
import { siteBars } from "../lib/progress/bars";
import { ProgressMap } from "../lib/progress/map";
import { MeasuredLayer, measuredKey, measuredRanges } from "../lib/sharing/measured";
import { historyOf, type Shared } from "../lib/sharing/shared";
import { swatch } from "../lib/swatch";

const ASK_EVERY_MS = 30_000;
const LAYERS = "Layers built";

export default function sharedMap(root: HTMLElement): void {
  const part = partsOf(root);
  const choice = part<HTMLSelectElement>("choice");
  let shared: Shared | undefined;
  let map: ProgressMap | undefined;
  let values: MeasuredLayer | undefined;
  let seen = "";

  const show = () => {
    if (!shared) return;
    const history = historyOf(shared);
    const { roads } = history.network;
    const measured = shared.measured.find((each) => nameOf(each) === choice.value);
    const bars = () => history.sites.map((site) => siteBars(history, site, history.today, undefined, part("lanes").clientWidth));
    const along = measured ? measuredRanges(measured, roads) : bars();
    part("lanes").replaceChildren(...(along.length ? along : ["Nothing has been recorded yet."]));
    part("key").replaceChildren(...(measured ? measuredKey(measured) : shared.layers.map(layerKey)));
    map?.showRoads(history, roads);
    map?.showDate(measured ? { ...history, sites: [] } : history, history.today);
    values?.show(measured, roads);
  };
  const take = async (fresh: Shared) => {
    shared = fresh;
    const names = [...(fresh.sites.length ? [LAYERS] : []), ...fresh.measured.map(nameOf).sort()];
    const chosen = choice.value;
    choice.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
    choice.hidden = names.length < 2;
    part("map").hidden = !fresh.roads.some((road) => road.line);
    show();
    if (!part("map").hidden) map ??= await ProgressMap.create(part("map"), historyOf(fresh));
    if (map) values ??= new MeasuredLayer(map.roadMap);
    show();
    root.dataset.ready = "";
  };
  const load = coalesced(async () => {
    if (document.hidden) return;
    try {
      const fresh = await getJson<Shared>(root.dataset.url!);
      part("status").textContent = `Up to date at ${new Date().toLocaleTimeString("en-GB", { timeStyle: "short" })}.`;
      if (seen !== (seen = JSON.stringify(fresh))) await take(fresh);
    } catch (error) {
      // The page itself then says that the link has ended.
      if (error instanceof ApiError && error.status === 404) location.reload();
      else part("status").textContent = "This may be out of date. Trying again…";
    }
  });

  choice.addEventListener("change", show);
  window.addEventListener("resize", show);
  document.addEventListener("visibilitychange", load);
  setInterval(load, ASK_EVERY_MS);
  load();
}

function nameOf({ label, basis }: Shared["measured"][number]): string {
  return `${label}, ${basis}`;
}

function layerKey({ name, colour, built_pct }: Shared["layers"][number]): HTMLElement {
  return element("span", {}, swatch(colour), `${name} `, element("b", {}, `${Math.floor(built_pct)} % built`));
}
