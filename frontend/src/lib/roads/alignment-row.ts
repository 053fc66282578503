/** One alignment of a file, and what is to become of it. */

import { badge, element } from "../dom";
import type { LonLat } from "../map";
import type { System } from "./crs-picker";

export interface Alignment {
  name: string;
  length_m: number | null;
  length: string;
  chainage: string;
  crs: string | null;
  has_stations: boolean;
  equation_count: number;
  warnings: string[];
  site: number | null;
  proposed_site: number | null;
}

export interface Preview extends Pick<Alignment, "name" | "length_m" | "length" | "chainage"> {
  system?: System | null;
  coordinates?: LonLat[] | null;
  problem?: string;
}

export interface SiteOption {
  id: number;
  name: string;
  length: string;
}

interface RowParts {
  item: HTMLElement;
  box: HTMLInputElement;
  figures: HTMLElement;
  choices?: HTMLElement;
}

function field(label: string, control: HTMLElement, id: string): HTMLElement {
  control.id = id;
  return element("div", { class: "field" }, element("label", { for: id }, label), control);
}

export class AlignmentRow {
  isChosen = false;
  preview?: Preview;
  private name: string;
  private site: number | null;
  private keepLength: boolean | null = null;
  private parts?: RowParts;

  constructor(
    readonly alignment: Alignment,
    private readonly index: number,
    private readonly sites: SiteOption[],
    private readonly onChange: () => void,
  ) {
    this.name = alignment.name.slice(0, 200);
    this.site = alignment.proposed_site;
  }

  get replaces(): boolean {
    return this.site !== null;
  }

  /** As the API takes it. */
  choice(): object {
    const target = this.site ? { site: this.site, keep_length: this.keepLength } : { name: this.name.trim() || undefined };
    return { alignment: this.alignment.name, ...target };
  }

  /** Built when first shown and then kept, so that nothing typed is lost. */
  element(): HTMLElement {
    const parts = (this.parts ??= this.build());
    const { length, chainage } = this.preview ?? this.alignment;
    const equations = this.alignment.equation_count;
    const figures = [length, chainage, equations && `${equations} equation${equations > 1 ? "s" : ""}`];
    parts.figures.textContent = figures.filter(Boolean).join(" · ") || "Its length needs a coordinate system";
    parts.box.checked = this.isChosen;
    parts.item.classList.toggle("chosen", this.isChosen);
    if (this.isChosen) parts.choices ??= parts.item.appendChild(this.choices());
    if (parts.choices) parts.choices.hidden = !this.isChosen;
    return parts.item;
  }

  private build(): RowParts {
    const { name, site, warnings } = this.alignment;
    const box = element("input", { type: "checkbox" });
    box.addEventListener("change", () => {
      this.isChosen = box.checked;
      this.onChange();
    });
    const figures = element("span", { class: "small muted" });
    const imported = site ? [" ", badge("Imported", "good")] : [];
    const head = element("label", { class: "check" }, box, element("strong", {}, name, ...imported), figures);
    const notes = warnings.map((warning) => element("p", { class: "notice warning small" }, warning));
    return { item: element("li", {}, head, ...notes), box, figures };
  }

  private choices(): HTMLElement {
    const name = element("input", { maxlength: "200", value: this.name });
    name.addEventListener("input", () => (this.name = name.value));
    const nameField = field("Name of the site", name, `name-${this.index}`);
    const consequence = element("div", { class: "stack tight" });
    const target = element("select", {}, new Option("A new site", ""), ...this.sites.map((site) => new Option(`The line of ${site.name}`, String(site.id))));
    const showTarget = () => {
      const site = this.sites.find((each) => each.id === this.site);
      nameField.hidden = Boolean(site);
      consequence.hidden = !site;
      consequence.replaceChildren(...(site ? this.consequence(site) : []));
    };
    target.value = String(this.site ?? "");
    target.addEventListener("change", () => {
      [this.site, this.keepLength] = [Number(target.value) || null, null];
      showTarget();
      this.onChange();
    });
    showTarget();
    const targetField = this.sites.length ? [field("Becomes", target, `target-${this.index}`)] : [];
    return element("div", { class: "stack tight" }, element("div", { class: "fields" }, ...targetField, nameField), consequence);
  }

  private consequence(site: SiteOption): HTMLElement[] {
    const kept = "Its lanes and tests stay: typed places keep their chainage, and GPS fixes their coordinates.";
    if (this.alignment.has_stations) {
      return [element("p", { class: "help" }, `${site.name} takes this alignment's line and stations. ${kept}`)];
    }
    const answers = { "": "Ask me if it matters", true: "Keep the end chainage, and spread the difference", false: "Let the end chainage follow the line" };
    const length = element("select", {}, ...Object.entries(answers).map(([value, words]) => new Option(words, value)));
    length.addEventListener("change", () => (this.keepLength = length.value ? length.value === "true" : null));
    return [
      element("p", { class: "help" }, `${site.name} takes this line and keeps its start chainage. ${kept}`),
      field(`If the line is not ${site.length} long`, length, `length-${this.index}`),
    ];
  }
}
