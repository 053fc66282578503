/** The same extents as the long section, for typing. */

import { element, icon } from "../dom";
import type { Stations } from "../map/stations";
import type { Draft, Layer, Top } from "./draft";

export function extentTable(body: HTMLElement, draft: Draft, layers: Layer[], stations: Stations, canEdit: boolean): void {
  const choices: [Top, string][] = [
    ...layers.map(({ id, name }): [Top, string] => [id, name]).reverse(),
    [null, "Formation"],
    ["unknown", "Not known: leave it out"],
  ];
  const row = (top: Top, index: number) => {
    const ends = [chainage(draft, index, stations, `Start of extent ${index + 1}`), chainage(draft, index + 1, stations, `End of extent ${index + 1}`)];
    const select = element("select", { "aria-label": `Layer on top in extent ${index + 1}` }, ...choices.map(([, name]) => element("option", {}, name)));
    select.selectedIndex = choices.findIndex(([choice]) => choice === top);
    select.addEventListener("change", () => draft.setTop(index, choices[select.selectedIndex][0]));
    for (const control of [...ends, select]) control.disabled = !canEdit;
    const act = (change: () => void) => () => {
      change();
      body.children[Math.min(index, draft.tops.length - 1)].querySelector("select")!.focus();
    };
    const buttons = [button("plus", `Split extent ${index + 1}`, act(() => draft.split(index)))];
    if (draft.tops.length > 1) buttons.push(button("trash", `Remove extent ${index + 1}`, act(() => draft.remove(index))));
    const cells = [...ends, select].map((control) => element("td", {}, control));
    return element("tr", {}, ...cells, ...(canEdit ? [element("td", { class: "number" }, ...buttons)] : []));
  };
  draft.onChange((isReshaped) => {
    if (isReshaped) body.replaceChildren(...draft.tops.map(row));
    for (const input of body.querySelectorAll("input")) {
      input.value = stations.label(draft.edges[Number(input.dataset.edge)], 1);
      input.setCustomValidity("");
    }
  });
}

function chainage(draft: Draft, edge: number, stations: Stations, label: string): HTMLInputElement {
  const input = element("input", { "aria-label": label, "data-edge": String(edge), autocomplete: "off" });
  input.addEventListener("change", () => {
    const [least, most] = draft.reach(edge);
    const atM = stations.distanceOf(input.value, draft.edges[edge]);
    if (atM !== undefined && atM > least - 0.06 && atM < most + 0.06) return draft.move(edge, atM);
    input.setCustomValidity(`Give a chainage from ${stations.label(least, 1)} to ${stations.label(most, 1)}.`);
    input.reportValidity();
  });
  // Enter ends the typing. Confirming takes a press of its own.
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    input.dispatchEvent(new Event("change"));
  });
  return input;
}

export function button(symbol: string, label: string, act: () => void): HTMLButtonElement {
  const made = element("button", { type: "button", class: "button small quiet", "aria-label": label, title: label }, icon(symbol));
  made.addEventListener("click", act);
  return made;
}
