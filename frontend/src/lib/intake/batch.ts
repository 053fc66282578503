/** The files of one drop: their cards, and the questions that are asked once for them all. */

import { element } from "../dom";
import type { Outgoing } from "./outgoing";
import { fetchPage, paced, patch, refreshGaps } from "./patching";
import { PhotoRows } from "./photo-rows";
import type { Submitted } from "./sending";

export interface KeptBatch {
  ids: number[];
  skipped: string[];
  photos?: number[];
}

const CARDS_AT_ONCE = 100;
const CARDS_GAP_MS = 200;
const GAPS_GAP_MS = 600;
// In a longer list, a card that needs someone would be lost among the rest.
const ROWS_IN_SIGHT = 4;
const STOPPED = "[data-state=failed], [data-state=needs_answer]";

export class Batch {
  private readonly gaps = element("div", { class: "gaps" });
  private readonly list = element("ul");
  readonly section = element("section", {}, this.gaps, this.list);
  private readonly rows = new Map<number, HTMLElement>();
  private readonly stale = new Set<number>();
  private readonly skipped: string[];
  private readonly refreshCards = paced(() => this.fetchCards(), CARDS_GAP_MS);
  private readonly refreshGaps = paced(() => this.fetchGaps(), GAPS_GAP_MS);
  private readonly photos: PhotoRows;
  private readonly filesAddress: string;

  constructor(
    addresses: { files: string; photoPages: string },
    private readonly onChange: () => void,
    private readonly onTaking: (id: number) => void,
    kept: KeptBatch = { ids: [], skipped: [] },
  ) {
    this.skipped = kept.skipped;
    this.filesAddress = addresses.files;
    this.photos = new PhotoRows(addresses.photoPages, (shown, gone) => this.showSets(shown, gone));
    for (const id of kept.photos ?? []) this.photos.follow(id, this.newRow());
    for (const id of kept.ids) this.follow(id, this.newRow());
    this.gaps.addEventListener("click", (event) => this.skip(event.target as Element));
  }

  get gapCount(): number {
    return this.gaps.childElementCount;
  }

  /** A row with no card yet is unfinished too. */
  get kept(): KeptBatch {
    const isOpen = (row: HTMLElement) => row.querySelector("[data-open], article:not([data-state])");
    const open = [...this.rows].filter(([, row]) => this.gapCount || isOpen(row));
    const photos = [...this.photos.rows].filter(([, row]) => this.gapCount || isOpen(row));
    return { ids: open.map(([id]) => id), photos: photos.map(([id]) => id), skipped: this.skipped };
  }

  show(item: Outgoing): void {
    this.list.append(item.row);
  }

  take(item: Outgoing, { id, duplicate, result }: Submitted): void {
    if (this.rows.has(id) || (duplicate && result)) {
      const words = `${item.name} is already here, and is not counted twice.`;
      item.row.append(element("p", { class: "notice" }, words));
    }
    item.showEnd(this.rows.has(id) ? "Duplicate" : "Sent", "");
    if (!this.rows.has(id)) this.follow(id, item.row);
  }

  takePhotos(item: Outgoing, { id, unsent }: Submitted): void {
    item.showEnd("Sent", "");
    item.row.append(...unsent.map((cause) => element("p", { class: "notice error" }, cause)));
    this.photos.follow(id, item.row);
  }

  forget(id: number): void {
    this.rows.get(id)?.remove();
    if (this.rows.delete(id)) this.refreshGaps();
  }

  clearAllBut(unsent: Outgoing[]): void {
    const staying = new Set<Element>(unsent.map((item) => item.row));
    for (const row of [...this.list.children]) if (!staying.has(row)) row.remove();
    this.rows.clear();
    this.photos.clear();
    this.gaps.replaceChildren();
  }

  refresh(ids: Iterable<number> = this.rows.keys()): void {
    for (const id of ids) if (this.rows.has(id)) this.stale.add(id);
    if (this.stale.size) this.refreshCards();
    this.photos.refresh();
  }

  private newRow(): HTMLElement {
    return this.list.appendChild(element("li", {}, element("article")));
  }

  private showSets(shown: number[], gone: number[]): void {
    for (const id of gone) this.forget(id);
    for (const id of shown.filter((each) => !this.rows.has(each))) {
      this.onTaking(id);
      this.follow(id, this.newRow());
    }
    this.refreshGaps();
    this.onChange();
  }

  private follow(id: number, row: HTMLElement): void {
    this.rows.set(id, row);
    this.refresh([id]);
  }

  private async fetchCards(): Promise<void> {
    const ids = [...this.stale].slice(0, CARDS_AT_ONCE);
    for (const id of ids) this.stale.delete(id);
    if (this.stale.size) this.refreshCards();
    if (!ids.length) return;
    const page = await fetchPage(`${this.filesAddress}tray/?ids=${ids}`);
    for (const id of ids) {
      const card = page.querySelector<HTMLElement>(`[data-submission="${id}"]`);
      if (card) this.showCard(id, card);
      else this.forget(id);
    }
    this.offerSharedAnswers();
    this.onChange();
  }

  private showCard(id: number, card: HTMLElement): void {
    const row = this.rows.get(id);
    if (!row) return;
    const wasStopped = row.querySelector(STOPPED);
    patch(row.querySelector("article")!, card);
    if (card.dataset.test) this.refreshGaps();
    if (card.matches(STOPPED) && !wasStopped && this.list.childElementCount > ROWS_IN_SIGHT) {
      const firstAtEase = [...this.list.children].find((each) => each === row || !each.querySelector(STOPPED));
      if (firstAtEase !== row) firstAtEase?.before(row);
    }
  }

  private offerSharedAnswers(): void {
    const asking = new Map<string, HTMLElement[]>();
    for (const form of this.list.querySelectorAll<HTMLElement>("[data-question]")) {
      asking.set(form.dataset.question!, [...(asking.get(form.dataset.question!) ?? []), form]);
    }
    for (const forms of asking.values()) {
      const ids = forms.map((form) => form.closest("article")!.dataset.submission).join();
      for (const form of forms) {
        const button = form.querySelector<HTMLButtonElement>("[name=also]")!;
        Object.assign(button, { hidden: forms.length < 2, value: ids });
        button.textContent = `Same for ${forms.length === 2 ? "both" : `all ${forms.length}`} files`;
      }
    }
  }

  private async fetchGaps(): Promise<void> {
    const query = `ids=${[...new Set([...this.rows.keys(), ...this.photos.submissions])]}&skipped=${this.skipped}`;
    await refreshGaps(this.gaps, `${this.filesAddress}places/?${query}`);
    this.onChange();
  }

  private skip(clicked: Element): void {
    const gap = clicked.closest("[data-skip]")?.closest<HTMLElement>("[data-gap]");
    if (!gap) return;
    this.skipped.push(gap.dataset.gap!);
    gap.remove();
    this.list.querySelector("article")?.focus();
    this.onChange();
    this.refreshGaps();
  }
}
