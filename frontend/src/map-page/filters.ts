/** The toolbar: its choices follow the data, and its values follow the address. */

import { element, partsOf } from "../lib/dom";
import { families } from "./families";
import { isFiltered, type Scene, whenChanged } from "./scene";
import { FILTERS, type View } from "./view";
import { WHEEL_PATHS, withUnit } from "./wording";

function option(value: string | number, label: string): HTMLOptionElement {
  return element("option", { value: String(value) }, label);
}

function grouped(groups: [string, HTMLOptionElement[]][]): HTMLElement[] {
  if (groups.length === 1) return groups[0][1];
  return groups.map(([label, options]) => element("optgroup", { label }, ...options));
}

function choices({ catalogue }: Scene): Record<string, HTMLElement[]> {
  const lanesOf = (site: number) => catalogue.lanes.filter((lane) => lane.site === site).map((lane) => option(lane.id, lane.name));
  const lanes = catalogue.sites.map((site): [string, HTMLOptionElement[]] => [site.name, lanesOf(site.id)]);
  return {
    quantity: grouped(
      [...families(catalogue.quantities)].map(([family, layers]) => [family, layers.map((layer) => option(layer.key, withUnit(layer.label, layer)))]),
    ),
    method: [option("", "All methods"), ...catalogue.methods.map((method) => option(method.key, method.label))],
    lane: [option("", "All lanes"), ...grouped(lanes.filter(([, options]) => options.length))],
    wheel_path: [option("", "All wheel paths"), ...catalogue.wheel_paths.filter(Boolean).map((path) => option(path, WHEEL_PATHS[path]))],
    mix: [option("", "All mixes"), ...catalogue.mixes.map((mix) => option(mix.id, mix.name))],
  };
}

/** Leaves a select alone unless its choices differ, since rebuilding it closes an open list. */
export function offer(select: HTMLSelectElement, options: HTMLElement[]): void {
  const isSame = options.length === select.children.length && options.every((each, index) => each.isEqualNode(select.children[index]));
  if (!isSame) select.replaceChildren(...options);
}

export class Toolbar {
  private readonly whenDatesChange = whenChanged();

  constructor(
    private readonly form: HTMLFormElement,
    view: View,
  ) {
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("change", (event) => {
      const { name, value } = event.target as HTMLInputElement;
      view.set({ [name]: value, page: null });
    });
    this.part("clear").addEventListener("click", () => {
      view.set({ ...Object.fromEntries(FILTERS.map((name) => [name, null])), page: null });
      this.field("quantity").focus();
    });
    const toggle = this.part("more");
    toggle.addEventListener("click", () => (toggle.ariaExpanded = String(toggle.ariaExpanded !== "true")));
    for (const tab of form.querySelectorAll<HTMLElement>("[data-view]")) {
      tab.addEventListener("click", () => view.set({ view: tab.dataset.view }));
    }
  }

  show(scene: Scene): void {
    this.form.hidden = !scene.layer;
    this.showChoices(scene);
    const { date_from = "", date_to = "" } = scene.filters;
    this.whenDatesChange([date_from, date_to], () => this.showDates({ date_from, date_to }));
    this.part("clear").hidden = !isFiltered(scene);
    this.part("count").textContent = isFiltered(scene) ? String(Object.keys(scene.filters).length) : "";
    for (const tab of this.form.querySelectorAll<HTMLElement>("[data-view]")) {
      tab.ariaPressed = String((tab.dataset.view === "table") === scene.isTable);
    }
    const shown = new URLSearchParams({ ...scene.filters, quantity: scene.layer?.key ?? "" });
    this.form.querySelector<HTMLElement>('[data-widget="export-menu"]')!.dataset.query = String(shown);
  }

  private showChoices(scene: Scene): void {
    const values: Record<string, string | undefined> = { ...scene.filters, quantity: scene.layer?.key };
    for (const [name, options] of Object.entries(choices(scene))) {
      const select = this.field(name) as HTMLSelectElement;
      offer(select, options);
      if (select.value !== (values[name] ?? "")) select.value = values[name] ?? "";
      select.classList.toggle("is-set", name in scene.filters);
      select.disabled = name !== "quantity" && select.length === 1;
    }
  }

  private showDates(dates: Record<string, string>): void {
    // Half-typed dates pass through here too.
    const isTyping = Object.keys(dates).some((name) => this.field(name) === document.activeElement);
    for (const [name, date] of Object.entries(dates)) {
      if (!isTyping) this.field(name).value = date;
      this.field(name).classList.toggle("is-set", Boolean(this.field(name).value));
    }
  }

  private field(name: string): HTMLInputElement | HTMLSelectElement {
    return this.form.querySelector(`[name="${name}"]`)!;
  }

  private part(name: string): HTMLElement {
    return partsOf(this.form)(name);
  }
}
