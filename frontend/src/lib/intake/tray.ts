/** The tray of added files. What is unfinished or unanswered in it comes along to the next page. */

import { element } from "../dom";
import { toast } from "../toast";
import { Batch, type KeptBatch } from "./batch";
import { Outbox, Outgoing } from "./outgoing";
import { type Found, MOST_FILES, type Parcel, parcelsOf, type Purpose, type Rules, sizeRefusal } from "./parcels";
import { summaryOf } from "./summary";

interface Kept {
  batches: KeptBatch[];
  /** The page on which it was left open. On any other it would cover what was asked for. */
  openAt: string | null;
  unsent: string[];
}

interface JobEvent {
  id: number;
  kind: string;
  state: string;
  progress: number;
}

const NAMES_SHOWN = 3;

export class Tray {
  private readonly rules: Rules;
  private readonly outbox: Outbox;
  private readonly body: HTMLElement;
  private readonly toggle: HTMLElement;
  private readonly storageKey: string;
  private readonly submissionOfJob = new Map<number, number>();
  private readonly interrupted = element("p", { class: "notice warning" });
  private batches: Batch[] = [];
  private isFolded = false;

  constructor(private readonly root: HTMLElement) {
    const { rules, uploads, submissions, photos } = root.dataset as Record<string, string>;
    this.rules = JSON.parse(rules);
    this.outbox = new Outbox({ uploads, submissions, photos }, () => this.update());
    this.body = this.part("#tray-body");
    this.toggle = this.part(".tray-toggle");
    this.storageKey = `tray ${submissions}`;
    this.listenToControls();
    this.listenToServer();
    this.restore();
  }

  async add(found: Found[], purpose?: Purpose): Promise<void> {
    if (found.length > MOST_FILES) {
      return toast(`That is over ${MOST_FILES} files. Add them a folder at a time.`);
    }
    if (!found.length) return toast("There are no files in that.");
    const parcels = await parcelsOf(found, this.rules, purpose);
    for (let start = 0; start < parcels.length; start += this.rules.batchSize) {
      this.addBatch(parcels.slice(start, start + this.rules.batchSize));
    }
    this.interrupted.remove();
    this.isFolded = false;
    this.update();
    this.body.scrollTop = 0;
  }

  private addBatch(parcels: Parcel[]): void {
    const batch = this.newBatch();
    const accepted = parcels.flatMap((parcel) => {
      const item: Outgoing = new Outgoing(parcel, (submitted) => {
        if (parcel.paths) return batch.takePhotos(item, submitted);
        this.moveTo(batch, submitted.id);
        batch.take(item, submitted);
      });
      batch.show(item);
      const refusal = sizeRefusal(parcel, this.rules);
      if (refusal) item.showEnd("Refused", refusal);
      return refusal ? [] : [item];
    });
    this.outbox.add(...accepted);
  }

  private newBatch(kept?: KeptBatch): Batch {
    const { files, photoPages } = this.root.dataset as Record<string, string>;
    const onTaking = (id: number) => this.moveTo(batch, id);
    const batch: Batch = new Batch({ files, photoPages }, () => this.update(), onTaking, kept);
    this.batches.push(batch);
    this.body.prepend(batch.section);
    return batch;
  }

  private moveTo(batch: Batch, id: number): void {
    for (const other of this.batches) if (other !== batch) other.forget(id);
  }

  private listenToControls(): void {
    this.toggle.addEventListener("click", () => {
      this.isFolded = !this.isFolded;
      this.update();
    });
    this.body.addEventListener("click", (event) => {
      if (!(event.target as Element).closest("a")) return;
      // The tray must not cover what the link leads to.
      this.isFolded = true;
      this.update();
    });
    this.part(".tray-stop").addEventListener("click", () => {
      for (const item of this.outbox.unsent) this.outbox.cancel(item);
    });
    this.part(".tray-close").addEventListener("click", () => this.clear());
    addEventListener("beforeunload", (event) => this.outbox.unsent.length && event.preventDefault());
  }

  private listenToServer(): void {
    const on = <T>(name: string, handle: (detail: T) => void) =>
      document.body.addEventListener(name, (event) => handle((event as CustomEvent<T>).detail));
    on<{ id: number; job: number }>("live:submission", ({ id, job }) => {
      this.submissionOfJob.set(job, id);
      this.refresh([id]);
    });
    on<JobEvent>("live:job", (job) => this.followJob(job));
    on<{ tests?: number[] }>("live:results", ({ tests = [] }) =>
      this.refresh(tests.flatMap((test) => this.idOf(this.card("test", test)) ?? [])),
    );
    for (const name of ["live:sites", "live:resync", "intake:changed"]) on(name, () => this.refresh());
  }

  private followJob(job: JobEvent): void {
    const card = this.card("job", job.id);
    const bar = card?.querySelector("progress");
    const id = this.idOf(card) ?? this.submissionOfJob.get(job.id);
    if (bar && job.state === "running" && card?.dataset.state === "running") bar.value = job.progress;
    else if (id) this.refresh([id]);
    else if (job.state !== "running" || job.kind === "photos") this.refresh([]);
  }

  private refresh(ids?: number[]): void {
    for (const batch of this.batches) batch.refresh(ids);
  }

  private clear(): void {
    for (const batch of this.batches) batch.clearAllBut(this.outbox.unsent);
    this.interrupted.remove();
    this.update();
    document.getElementById("add-files")?.focus();
  }

  private update(): void {
    this.root.hidden = !this.body.querySelector("li, p");
    this.body.hidden = this.isFolded;
    this.toggle.setAttribute("aria-expanded", String(!this.isFolded));
    this.part(".tray-stop").hidden = this.outbox.unsent.length < 2;
    const gapCount = this.batches.reduce((sum, batch) => sum + batch.gapCount, 0);
    const [status, summary] = [this.part("[role=status]"), summaryOf(this.body, this.outbox.unsent, gapCount)];
    if (status.textContent !== summary) status.textContent = summary;
    this.save();
  }

  private save(): void {
    const batches = this.batches.map((batch) => batch.kept).filter((kept) => kept.ids.length || kept.photos?.length);
    const unsent = this.outbox.unsent.map((item) => item.name);
    const kept: Kept = { batches, openAt: this.isFolded ? null : location.pathname, unsent };
    sessionStorage.setItem(this.storageKey, JSON.stringify(kept));
  }

  private restore(): void {
    const kept: Kept | null = JSON.parse(sessionStorage.getItem(this.storageKey) ?? "null");
    if (!kept) return;
    for (const batch of kept.batches) this.newBatch(batch);
    this.isFolded = kept.openAt !== location.pathname && !kept.unsent.length;
    if (kept.unsent.length) this.showInterrupted(kept.unsent);
    this.update();
  }

  private showInterrupted(names: string[]): void {
    const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
    this.interrupted.textContent =
      `Not sent in full: ${names.slice(0, NAMES_SHOWN).join(", ")}${more}. ` +
      "Add the same files again, and they go on from where they stopped.";
    this.body.prepend(this.interrupted);
  }

  private card(by: "job" | "test", id: number): HTMLElement | null {
    return this.body.querySelector(`[data-${by}="${id}"]`);
  }

  private idOf(card: HTMLElement | null): number | undefined {
    return card ? Number(card.dataset.submission) : undefined;
  }

  private part(selector: string): HTMLElement {
    return this.root.querySelector(selector)!;
  }
}
