/** Filters and ticks the tests to train on, and counts those that are ticked. */

import { element } from "../lib/dom";
import { counted } from "../lib/numbers";

interface Example {
  row: HTMLTableRowElement;
  box: HTMLInputElement;
  name: string;
  /** Its value for each facet, in their order. */
  values: string[];
}

export default function exampleChoice(form: HTMLElement): void {
  const examples = [...form.querySelectorAll<HTMLTableRowElement>("tbody tr")].map(read);
  const facets = [...form.querySelectorAll<HTMLSelectElement>("[data-facet]")];
  const search = form.querySelector<HTMLInputElement>("[type=search]")!;
  facets.forEach((facet, at) => {
    for (const [value] of tally(examples, at)) facet.append(new Option(value, value));
  });
  form.querySelector(".example-filters")!.addEventListener("input", () => {
    const sought = search.value.trim().toLowerCase();
    for (const { row, name, values } of examples) {
      row.hidden = !name.includes(sought) || facets.some(({ value }, at) => value && value !== values[at]);
    }
  });
  // Enter would otherwise start the training.
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  const count = () => showChoice(form, examples.filter(({ box }) => box.checked), facets);
  for (const button of form.querySelectorAll<HTMLElement>("[data-tick]")) {
    button.addEventListener("click", () => {
      tick(examples, button.dataset.tick!);
      count();
    });
  }
  form.querySelector("tbody")!.addEventListener("change", count);
  count();
}

function read(row: HTMLTableRowElement): Example {
  const [name, ...values] = [...row.cells].map((cell) => cell.textContent!.trim());
  return { row, box: row.querySelector("input")!, name: name.toLowerCase(), values };
}

function tick(examples: Example[], how: string): void {
  for (const { row, box } of examples) {
    if (!row.hidden) box.checked = how !== "remove";
    else if (how === "only") box.checked = false;
  }
}

function tally(examples: Example[], facet: number): [string, number][] {
  const counts = new Map<string, number>();
  for (const { values } of examples) counts.set(values[facet], (counts.get(values[facet]) ?? 0) + 1);
  return [...counts].sort(([one], [other]) => one.localeCompare(other, "en", { numeric: true }));
}

function showChoice(form: HTMLElement, chosen: Example[], facets: HTMLSelectElement[]): void {
  const part = <T extends HTMLElement>(selector: string) => form.querySelector<T>(selector)!;
  const specimens = new Set(chosen.map(({ row }) => row.dataset.group)).size;
  const isTooFew = specimens < Number(form.dataset.fewest);
  part<HTMLInputElement>("[name=examples]").value = chosen.map(({ box }) => box.value).join(" ");
  part("[data-total]").textContent = `${counted(chosen.length, "example")} of ${counted(specimens, "specimen")}`;
  part("[data-too-few]").hidden = !isTooFew;
  part<HTMLButtonElement>("[data-start]").disabled = isTooFew;
  const lists = facets.flatMap((facet, at) => {
    const lines = tally(chosen, at).flatMap(([value, n]) => [element("dt", {}, value), element("dd", {}, `${n}`)]);
    return [element("h3", { class: "small" }, facet.dataset.facet!), element("dl", { class: "facts example-counts" }, ...lines)];
  });
  part("[data-counts]").replaceChildren(...(chosen.length ? lists : []));
}
