/** The sand patch and the pendulum, with the result and its checks shown while typing. */

import { element } from "../../lib/dom";
import { button, labelled, numberBox, say } from "../controls";
import { askForPlace, needsPlace, spotHere } from "../here";
import { draftOf, keepDraft, kit, KINDS, saveEntry } from "../phone";
import { saidPurpose } from "../purpose";
import type { Draft, Form, Unit } from "../types";
import { numberIn } from "../words";
import { DIAMETER_COUNT, pendulum, type Reading, type Reduced, sandPatch } from "./reducing";

const MOST_SWINGS = 50;
const PLAIN: Unit = { symbol: "", zero: 0, step: 1 };

export class ReadingForm implements Form {
  readonly content: Node[];
  private readonly boxes = element("div", { class: "boxes" });
  private readonly figure = element("strong");
  private readonly note = element("span");
  private readonly result = element("div", { role: "status" }, this.figure, this.note);
  private readonly save = button("", () => this.keep(), "primary");
  private readonly units = kit().reading_units;
  private readonly typed: Record<string, string>;
  private repeats = 0;

  constructor(private readonly kind: "sand" | "pendulum") {
    this.typed = { ...this.usualVolume(), ...draftOf(kind).typed };
    const single = kind === "sand" ? this.box("volume", "Sand volume", this.units.volume) : this.box("temperature", "Wet surface", this.units.temperature);
    const count = kind === "sand" ? DIAMETER_COUNT : kit().rules.swing_count;
    this.boxes.classList.add(kind);
    this.boxes.append(single);
    while (this.repeats < count || `repeat${this.repeats + 1}` in this.typed) this.addRepeat();
    this.boxes.addEventListener("keydown", (event) => event.key === "Enter" && this.moveOn(event.target as Element));
    this.content = [this.boxes, this.result, this.save];
  }

  refresh(): void {
    const [reduced, spot] = [this.reduced(), spotHere()];
    if (this.kind === "pendulum") this.fitSwings(reduced);
    say(this.figure, this.figures(reduced));
    say(this.note, reduced.note);
    this.result.className = `result ${reduced.values ? "good" : reduced.isFault ? "bad" : ""}`;
    say(this.save, spot ? `Save at ${spot.label}` : needsPlace() ? askForPlace() : "Save with no place");
    this.save.disabled = !reduced.values || (!spot && needsPlace());
  }

  private fitSwings({ needsAnotherSwing, values }: Reduced): void {
    const last = `repeat${this.repeats}`;
    if (needsAnotherSwing && this.typed[last] && this.repeats < MOST_SWINGS) this.addRepeat();
    else if (values && !this.typed[last] && this.repeats > kit().rules.swing_count) {
      delete this.typed[last];
      this.boxes.lastChild!.remove();
      this.repeats--;
    }
  }

  /** The 6 of 60 is no reason to call a reading bad. */
  private isHalfTyped(): boolean {
    const box = document.activeElement as HTMLInputElement | null;
    if (!this.boxes.contains(box) || !/^repeat/.test(box!.name)) return false;
    return /^\d+$/.test(box!.value) && box!.value.length < String(parseInt(this.typed.repeat1) || "").length;
  }

  private usualVolume(): Record<string, string> {
    const volumeMl = this.kind === "sand" && kit().rules.volume_ml;
    return volumeMl ? { volume: String(Number((volumeMl / this.units.volume.step).toPrecision(6))) } : {};
  }

  private addRepeat(): void {
    const [name, unit] = this.kind === "sand" ? ["Diameter", this.units.size] : ["Swing", PLAIN];
    this.repeats++;
    this.boxes.append(this.box(`repeat${this.repeats}`, `${name} ${this.repeats}`, unit));
  }

  private box(name: string, label: string, unit: Unit): HTMLElement {
    const input = numberBox(name, this.typed[name]);
    input.addEventListener("input", () => {
      this.typed[name] = input.value;
      this.refresh();
      void keepDraft(this.kind, this.draft());
    });
    return labelled(unit.symbol ? `${label} (${unit.symbol})` : label, input);
  }

  private moveOn(from: Element): void {
    (from.parentElement!.nextElementSibling?.querySelector("input") ?? this.save).focus();
  }

  private draft(): Draft {
    return { typed: { ...this.typed }, isBegun: Object.entries(this.typed).some(([name, text]) => name !== "volume" && text.trim() !== "") };
  }

  private reading(): Reading {
    const metric = (name: string, { zero, step }: Unit) => [numberIn(this.typed[name])].flatMap((number) => (number === undefined ? [] : zero + step * number));
    const repeats = (unit: Unit) => Array.from({ length: this.repeats }, (_, index) => metric(`repeat${index + 1}`, unit)).flat();
    if (this.kind === "sand") return { volume_ml: metric("volume", this.units.volume)[0], diameters_mm: repeats(this.units.size) };
    return { swings: repeats(PLAIN), temperature_c: metric("temperature", this.units.temperature)[0] };
  }

  private reduced(): Reduced {
    const slip = Object.values(this.typed).find((text) => Number.isNaN(numberIn(text)));
    if (slip) return { note: `“${slip}” is not a number.`, isFault: true };
    const reduced = (this.kind === "sand" ? sandPatch : pendulum)(this.reading(), kit().rules);
    return reduced.isFault && this.isHalfTyped() ? { note: "Finish the number." } : reduced;
  }

  private figures({ values: { mtdMm, bpn, bpn20 } = {} }: Reduced): string {
    const { symbol, step } = this.units.size;
    if (mtdMm) return `MTD ${(mtdMm / step).toFixed(step > 1 ? 3 : 2)} ${symbol}`;
    return [bpn && `BPN ${bpn.toFixed(1)}`, bpn20 !== undefined && `BPN20 ${bpn20.toFixed(1)}`].filter(Boolean).join(" · ");
  }

  private async keep(): Promise<void> {
    this.refresh();
    if (this.save.disabled) return;
    const title = `${KINDS[this.kind]}: ${this.figures(this.reduced())}`;
    const next = this.kind === "sand" ? { typed: { volume: this.typed.volume } } : {};
    await saveEntry(this.kind, { title, spot: spotHere(), body: { reading: this.reading(), ...saidPurpose() }, draft: this.draft(), next });
  }
}
