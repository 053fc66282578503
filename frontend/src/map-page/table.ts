/** The map's data as a sortable, paged table. */

import { coalesced } from "../lib/coalesce";
import { element, partsOf } from "../lib/dom";
import { counted, dateText, grouped } from "../lib/numbers";
import { type Layer, loadRows, type Row } from "./data";
import { type Scene, whenChanged } from "./scene";
import type { View } from "./view";
import { basisBadge, methodLabel, numberText, pathText, rangeText, withUnit } from "./wording";

const PAGE_SIZE = 100;
const DEFAULT_SORT = "from_station";

export class Table {
  private readonly whenChanged = whenChanged();
  private readonly reload = coalesced(() => this.load(), 0);
  private readonly headers: HTMLElement[];
  private scene!: Scene;

  constructor(
    private readonly box: HTMLElement,
    private readonly view: View,
    open: (test: number) => void,
  ) {
    this.headers = [...box.querySelectorAll<HTMLElement>("th[data-sort]")];
    for (const header of this.headers) {
      const key = header.dataset.sort!;
      header.addEventListener("click", () => view.set({ sort: this.sort === key ? `-${key}` : key, page: null }));
    }
    this.part("previous").addEventListener("click", () => this.turn(-1));
    this.part("next").addEventListener("click", () => this.turn(1));
    this.part("rows").addEventListener("click", (event) => {
      const row = (event.target as Element).closest("tr")!;
      row.querySelector("button")?.focus({ preventScroll: true });
      if (row.dataset.test) open(Number(row.dataset.test));
    });
  }

  show(scene: Scene): void {
    this.scene = scene;
    this.box.hidden = !scene.isTable || !scene.layer;
    if (this.box.hidden) return;
    this.whenChanged([scene.layer!.key, scene.filters, scene.edition, this.sort, this.page], this.reload);
    this.markOpenTest();
  }

  private get sort(): string {
    const sort = this.view.get("sort");
    return this.headers.some((header) => header.dataset.sort === sort.replace(/^-/, "")) ? sort : DEFAULT_SORT;
  }

  private get page(): number {
    return this.view.id("page") ?? 1;
  }

  private turn(pages: number): void {
    this.view.set({ page: this.page + pages > 1 ? this.page + pages : null });
    this.part("scroller").scrollTop = 0;
  }

  private async load(): Promise<void> {
    const { scene, sort, page } = this;
    try {
      const found = await loadRows({ ...scene.filters, quantity: scene.layer!.key, ordering: sort, page, page_size: PAGE_SIZE });
      if (page > 1 && !found.results.length) return this.view.set({ page: null });
      this.showHeaders(scene.layer!, sort);
      this.showRows(scene, found.results);
      this.showPager(page, found.count);
    } catch {
      this.part("rows").replaceChildren();
      this.part("count").textContent = "The table could not be loaded. Check the connection.";
    }
  }

  private showHeaders(layer: Layer, sort: string): void {
    this.part("value").textContent = withUnit(layer.short_label, layer);
    this.part("spread").textContent = layer.derived ? "Prediction interval" : "Uncertainty";
    for (const header of this.headers) {
      const key = header.dataset.sort;
      header.ariaSort = sort === key ? "ascending" : sort === `-${key}` ? "descending" : null;
    }
  }

  private showRows(scene: Scene, rows: Row[]): void {
    const body = this.part("rows");
    const focused = [...body.children].findIndex((row) => row.contains(document.activeElement));
    body.replaceChildren(...rows.map((row) => tableRow(scene, row)));
    body.children[focused]?.querySelector("button")?.focus({ preventScroll: true });
    this.markOpenTest();
  }

  private showPager(page: number, count: number): void {
    const [first, last] = [(page - 1) * PAGE_SIZE + 1, Math.min(page * PAGE_SIZE, count)].map((row) => grouped(row));
    this.part("count").textContent = count ? `${first} to ${last} of ${counted(count, "value")}` : "No values match these filters.";
    this.part("previous").toggleAttribute("disabled", page === 1);
    this.part("next").toggleAttribute("disabled", page * PAGE_SIZE >= count);
  }

  private markOpenTest(): void {
    for (const row of this.part("rows").querySelectorAll("tr")) row.classList.toggle("is-open", Number(row.dataset.test) === this.scene.test);
  }

  private part(name: string): HTMLElement {
    return partsOf(this.box)(name);
  }
}

function spread(layer: Layer, { low, high, uncertainty }: Row): string {
  if (low !== null && high !== null) return rangeText(layer, low, high);
  return uncertainty === null ? "" : `± ${numberText(layer, uncertainty)}`;
}

function tableRow(scene: Scene, row: Row): HTMLElement {
  const cell = (content: Node | string | null, className = "") => element("td", { class: className }, content ?? "");
  return element(
    "tr", { "data-test": String(row.test ?? "") },
    cell(row.site_name),
    cell(row.from_station ?? (row.lon === null ? "No position" : "Off the road"), row.from_station ? "number" : "number muted"),
    cell(row.to_station === row.from_station ? "" : row.to_station, "number"),
    cell(pathText(row.lane_name, row.wheel_path)),
    cell(element("strong", {}, numberText(scene.layer!, row.value)), "number"),
    cell(spread(scene.layer!, row), "number muted"),
    cell(basisBadge(row.basis)),
    cell(row.test_name === null ? null : element("button", { type: "button" }, row.test_name)),
    cell(dateText(row.date)),
    cell(row.mix_name),
    cell(methodLabel(scene.catalogue, row.method)),
    cell(row.conversion, "muted"),
  );
}
