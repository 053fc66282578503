/** A layer's extent: walk to where it starts, then to where it ends. It joins the paving record. */

import { element } from "../../lib/dom";
import { button, type Choices, labelled, notice, offer, say } from "../controls";
import { askForPlace, leaveAfterEntry, spotHere } from "../here";
import { draftOf, keepDraft, kit, phone, roadOf, saveEntry } from "../phone";
import type { Draft, Form, Spot } from "../types";
import { length } from "../words";

const WORK: Choices = [["laid", "Laid"], ["rework", "Rework"], ["removed", "Removed"]];
const SHORTEST_M = 0.5;

export class ExtentForm implements Form {
  readonly content: Node[];
  private draft: Draft = structuredClone(draftOf("extent"));
  private readonly layer = element("select");
  private readonly work = offer(element("select"), WORK, this.draft.typed?.work);
  private readonly lanes = element("div", { class: "ticks", role: "group", "aria-label": "Lanes" });
  private readonly choices = element("div", { class: "boxes" }, labelled("Layer", this.layer), labelled("Work", this.work), this.lanes);
  private readonly state = notice("");
  private readonly start = button("Starts here", () => this.mark("start"));
  private readonly end = button("Ends here", () => this.mark("end"), "primary");
  private readonly save = button("Save the correction", () => this.keep(), "primary");
  private readonly forget = button("Forget the start", () => this.change({ start: undefined, isBegun: false }), "quiet");
  private site?: number;

  constructor() {
    this.state.role = "status";
    this.choices.addEventListener("change", () => {
      const lanes = [...this.lanes.querySelectorAll<HTMLInputElement>(":checked")].map((box) => Number(box.value));
      void this.change({ lanes, typed: { layer: this.layer.value, work: this.work.value } });
    });
    this.content = [this.choices, this.state, element("div", { class: "pair" }, this.start, this.end), this.save, this.forget];
  }

  refresh(): void {
    const [spot, { start, end }] = [spotHere(), this.draft];
    this.offerSite(start?.site ?? spot?.site ?? this.site ?? (phone.roads.length === 1 ? phone.roads[0].id : undefined));
    const lack = this.lack();
    const canMark = !lack && spot?.distanceM !== undefined && spot.site === this.site;
    this.start.disabled = !canMark;
    this.start.className = start ? "" : "primary";
    this.end.disabled = !canMark || !start || lengthM(start, spot!) < SHORTEST_M;
    this.save.hidden = !phone.correcting;
    this.save.disabled = Boolean(lack);
    this.forget.hidden = !start || Boolean(phone.correcting);
    say(this.state, lack ?? this.progress(end ?? (canMark ? spot : undefined)));
  }

  private offerSite(site?: number): void {
    this.choices.hidden = !kit().layers.some((layer) => layer.site === site);
    if (site === this.site) return;
    this.site = site;
    const layers: Choices = kit().layers.flatMap((layer) => (layer.site === site ? [[layer.id, layer.name]] : []));
    offer(this.layer, [["", "Choose"], ...layers.reverse()], this.draft.typed?.layer ?? "");
    const ticks = (roadOf(site)?.lanes ?? []).map(({ id, name }) => {
      const box = element("input", { type: "checkbox", value: String(id) });
      box.checked = this.draft.lanes?.includes(id) ?? false;
      return element("label", {}, box, name);
    });
    this.lanes.replaceChildren(...ticks);
  }

  private chosenLanes() {
    return roadOf(this.site)?.lanes.filter(({ id }) => this.draft.lanes?.includes(id)) ?? [];
  }

  private lack(): string | undefined {
    if (!roadOf(this.site)) return phone.roads.length ? "Walk onto a site, or type the chainage." : "This project has no road yet. A manager adds one under Road.";
    if (this.choices.hidden) return `${roadOf(this.site)!.name} has no layers yet. A manager sets them up under Progress.`;
    return this.layer.value && this.chosenLanes().length ? undefined : "Choose the layer, and tick the lanes that it covers.";
  }

  private progress(to?: Spot): string {
    const { start } = this.draft;
    if (!start) return to ? "Stand where the layer starts." : `${askForPlace()}.`;
    const since = `Started at ${start.label}.`;
    return to ? `${since} ${length(lengthM(start, to))} to ${to.label}.` : `${since} At its end, wait for GPS or type the chainage.`;
  }

  private async change(parts: Draft): Promise<boolean> {
    const draft = { ...this.draft, ...parts };
    const isKept = await keepDraft("extent", draft);
    if (isKept) this.draft = draft;
    this.refresh();
    return isKept;
  }

  private async mark(which: "start" | "end"): Promise<void> {
    this.refresh();
    if (this[which].disabled) return;
    if (which === "end" && !phone.correcting) return this.keep({ ...this.draft, end: spotHere() });
    if (which === "start" && this.draft.start && !phone.correcting && !confirm(`Move the start from ${this.draft.start.label} to here?`)) return;
    if (await this.change({ [which]: spotHere(), isBegun: true })) leaveAfterEntry();
  }

  private async keep(draft = this.draft): Promise<void> {
    const [start, end, lanes] = [draft.start!, draft.end!, this.chosenLanes()];
    const extent = { layer: Number(this.layer.value), lanes: lanes.map(({ id }) => id), work: this.work.value, start: start.said, end: end.said };
    const title = `${this.layer.selectedOptions[0].text} in ${lanes.map(({ name }) => name).join(", ")}: ${start.label} to ${end.label}`;
    await saveEntry("extent", { title, body: { extent }, draft, next: { typed: { layer: this.layer.value }, lanes: draft.lanes } });
  }
}

const lengthM = (from: Spot, to: Spot) => Math.abs(to.distanceM! - from.distanceM!);
