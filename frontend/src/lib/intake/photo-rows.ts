/** Batches of photos in the tray. Each is one card, however many sets it holds. */

import { fetchPage, paced, patch } from "./patching";

const GAP_MS = 500;

export class PhotoRows {
  readonly rows = new Map<number, HTMLElement>();
  private readonly fetchSoon = paced(() => this.fetchCards(), GAP_MS);
  // A set is offered a card of its own once, so that two drops of it do not keep trading it.
  private readonly offered = new Set<number>();

  /** `onSets` hears of the sets that now want a card of their own, and of those that are no more. */
  constructor(
    private readonly address: string,
    private readonly onSets: (shown: number[], gone: number[]) => void,
  ) {}

  get submissions(): number[] {
    return [...this.rows.values()].flatMap((row) => idsIn(row, "submissions"));
  }

  follow(id: number, row: HTMLElement): void {
    this.rows.set(id, row);
    this.refresh();
  }

  refresh(): void {
    if (this.rows.size) this.fetchSoon();
  }

  clear(): void {
    this.rows.clear();
  }

  private async fetchCards(): Promise<void> {
    for (const [id, row] of this.rows) {
      const card = (await fetchPage(`${this.address}batches/${id}/card/`)).querySelector("article")!;
      if (!this.rows.has(id)) continue;
      const before = idsIn(row, "submissions");
      patch(row.querySelector("article")!, card);
      const now = new Set(idsIn(row, "submissions"));
      const shown = idsIn(row, "shown").filter((each) => !this.offered.has(each));
      for (const each of shown) this.offered.add(each);
      this.onSets(shown, before.filter((each) => !now.has(each)));
    }
  }
}

function idsIn(row: HTMLElement, list: "submissions" | "shown"): number[] {
  return (row.querySelector("article")!.dataset[list]?.match(/\d+/g) ?? []).map(Number);
}
