/** A line that is being drawn, with its undo history. */

import type { LonLat } from "../map";

const UNDO_STEPS = 200;

export class Sketch extends EventTarget {
  selected: number | null = null;
  private readonly earlier: LonLat[][] = [];

  constructor(public points: LonLat[]) {
    super();
  }

  get canUndo(): boolean {
    return this.earlier.length > 0;
  }

  /** One step that Undo takes back. */
  edit(points: LonLat[], selected: number | null = null): void {
    this.earlier.push(this.points);
    if (this.earlier.length > UNDO_STEPS) this.earlier.shift();
    this.amend(points, selected);
  }

  /** Carries on the last step, as a drag does. */
  amend(points: LonLat[], selected: number | null): void {
    this.points = points;
    this.selected = selected;
    this.dispatchEvent(new Event("change"));
  }

  insert(index: number, point: LonLat): void {
    this.edit(this.points.toSpliced(index, 0, point), index);
  }

  removeSelected(): void {
    if (this.selected === null) return;
    const isLast = this.selected === this.points.length - 1 && this.selected > 0;
    this.edit(this.points.toSpliced(this.selected, 1), isLast ? this.selected - 1 : null);
  }

  undo(): void {
    if (this.canUndo) this.amend(this.earlier.pop()!, null);
  }
}
