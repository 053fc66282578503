/** The layers that a survey suggests, to be dragged, typed and confirmed, and its map. */

import { getJson, sendJson } from "../lib/api";
import { element, type Parts, partsOf } from "../lib/dom";
import { loadNetwork, type Road } from "../lib/map/road";
import { Draft, type Pass } from "../lib/surveys/draft";
import { extentTable } from "../lib/surveys/extent-table";
import { routeMap } from "../lib/surveys/route-map";
import { Section } from "../lib/surveys/section";

export default async function surveyLayers(root: HTMLElement): Promise<void> {
  const part = partsOf(root);
  const [pass, network] = await Promise.all([getJson<Pass>(root.dataset.pass!), loadNetwork(document.body.dataset.projectId!)]);
  const road = network.roads.find(({ id }) => id === pass.site);
  const draft = road && !pass.lacks ? editor(root, part, pass, road) : undefined;
  await routeMap(part("map"), pass, network, road, draft);
}

function editor(root: HTMLElement, part: Parts, pass: Pass, road: Road): Draft {
  const [draft, canEdit] = [new Draft([0, road.lengthM]), Boolean(root.dataset.confirmation)];
  new Section(part("section"), pass, draft, road.stations, canEdit);
  extentTable(part("extents"), draft, pass.layers, road.stations, canEdit);
  draft.load(pass.confirmed ?? pass.proposed);
  part("doubts").replaceChildren(
    ...pass.doubts.map(({ from_m, to_m, message }) => {
      const where = [...new Set([from_m, to_m].map((atM) => road.stations.label(atM)))].join(" to ");
      return element("li", { class: "notice warning small" }, element("strong", {}, where), ` ${message}`);
    }),
  );
  if (canEdit) confirming(root, part, pass, draft);
  return draft;
}

function confirming(root: HTMLElement, part: Parts, pass: Pass, draft: Draft): void {
  draft.onChange(() => root.setAttribute("data-unsaved", ""));
  part("reset").addEventListener("click", () => draft.load(pass.proposed));
  part("form").addEventListener("submit", async (event) => {
    event.preventDefault();
    const confirm = part<HTMLButtonElement>("confirm");
    confirm.disabled = true;
    try {
      await sendJson(root.dataset.confirmation!, { extents: draft.extents }, "PUT");
      location.assign(root.dataset.page!);
    } catch (error) {
      Object.assign(part("fault"), { hidden: false, textContent: (error as Error).message });
      confirm.disabled = false;
    }
  });
}
