/** The type-ahead for a coordinate system, and the systems that the project suggests. */

import { getJson } from "../api";
import { element, type Parts } from "../dom";

export interface System {
  code: string;
  name: string;
  area: string;
  note: string;
}

const TYPING_PAUSE_MS = 150;

function described(system: System): HTMLElement[] {
  return [element("strong", {}, system.name), element("span", {}, [system.note, system.area].filter(Boolean).join(" · "))];
}

export class CrsPicker {
  /** Blank for the file's own. */
  code = "";
  private readonly input: HTMLInputElement;
  private found: System[] = [];
  private active = 0;
  private searching = new AbortController();

  constructor(
    private readonly part: Parts,
    private readonly url: string,
    private readonly onChange: () => void,
  ) {
    this.input = part("crs");
    this.input.addEventListener("input", () => void this.search());
    this.input.addEventListener("keydown", (event) => this.press(event));
    this.input.addEventListener("focus", () => this.code && this.input.select());
    this.input.addEventListener("blur", () => this.open(false));
    // Otherwise the field would lose focus, and close the list, before the click.
    part("options").addEventListener("mousedown", (event) => event.preventDefault());
  }

  /** They are offered and never taken unasked: neighbouring systems can all fit. */
  async propose(): Promise<void> {
    const buttons = (await getJson<System[]>(this.url)).map((system) => {
      const button = element("button", { type: "button", class: "crs-option", value: system.code, "aria-pressed": "false" }, ...described(system));
      button.addEventListener("click", () => this.choose(system));
      return button;
    });
    this.part("proposals").replaceChildren(...buttons);
    this.part("proposals").hidden = !buttons.length;
  }

  private choose(system: System | null): void {
    this.code = system?.code ?? "";
    if (system) this.input.value = system.name;
    for (const button of this.part("proposals").querySelectorAll("button")) button.ariaPressed = String(button.value === this.code);
    this.open(false);
    this.onChange();
  }

  private async search(): Promise<void> {
    if (this.code) this.choose(null);
    this.searching.abort();
    const { signal } = (this.searching = new AbortController());
    const text = this.input.value.trim();
    this.found = [];
    if (!text) return this.open(false);
    await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
    const found = await getJson<System[]>(`${this.url}?${new URLSearchParams({ q: text })}`, signal).catch(() => null);
    if (signal.aborted) return;
    this.offer(found ?? [], found ? "None matches. Try fewer words, or the EPSG code." : "The search failed. Try again.");
  }

  private offer(found: System[], ifNone: string): void {
    this.found = found;
    const options = found.map((system, index) => {
      const option = element("li", { id: `crs-option-${index}`, role: "option", class: "crs-option" }, ...described(system));
      option.addEventListener("click", () => this.choose(system));
      return option;
    });
    const none = element("li", { role: "option", "aria-disabled": "true", class: "crs-option muted" }, ifNone);
    this.part("options").replaceChildren(...(options.length ? options : [none]));
    this.open(document.activeElement === this.input);
    this.activate(0);
  }

  private press(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") this.open(false);
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    if (!this.found.length) return;
    if (this.part("options").hidden) this.open(Boolean(step));
    else if (step) this.activate((this.active + step + this.found.length) % this.found.length);
    else this.choose(this.found[this.active]);
  }

  private activate(index: number): void {
    this.active = index;
    [...this.part("options").children].forEach((option, at) => {
      option.ariaSelected = String(at === index && at < this.found.length);
      if (at === index) option.scrollIntoView({ block: "nearest" });
    });
    if (this.found.length) this.input.setAttribute("aria-activedescendant", `crs-option-${index}`);
  }

  private open(isOpen: boolean): void {
    this.part("options").hidden = !isOpen;
    this.input.ariaExpanded = String(isOpen);
    if (!isOpen) this.input.removeAttribute("aria-activedescendant");
  }
}
