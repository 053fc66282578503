/** A survey's pass as the API gives it, and the extents that someone is editing. */

import type { LonLat } from "../map/road";

export interface Extent {
  from_m: number;
  to_m: number;
  layer: number | null;
}

export interface Layer {
  id: number;
  name: string;
  thickness_mm: number;
  colour: string;
}

export interface Step {
  time_s: number;
  start_s: number;
  end_s: number;
  direction: "up" | "down";
  step_mm: number | null;
  doubt: string;
  at_m: number | null;
  longitude: number | null;
  latitude: number | null;
}

export interface Pass {
  site: number | null;
  lane: number | null;
  lacks: string;
  route: LonLat[];
  steps: Step[];
  layers: Layer[];
  known: Extent[];
  proposed: Extent[];
  doubts: { from_m: number; to_m: number; message: string }[];
  confirmed: Extent[] | null;
}

/** A layer's id, null for the formation, or a stretch that is left out of the confirmation. */
export type Top = number | null | "unknown";

export const FORMATION_COLOUR = "#d9d2c3";
const SHORTEST_M = 0.1;

export function heightText({ step_mm }: Step, { heightFactor, heightUnit }: DOMStringMap): string {
  return step_mm === null ? "" : `${(step_mm * Number(heightFactor)).toFixed(heightUnit === "mm" ? 0 : 1)} ${heightUnit}`;
}

export class Draft {
  edges: number[] = [];
  tops: Top[] = [];
  private readonly listeners: ((isReshaped: boolean) => void)[] = [];

  constructor(private readonly limitsM: [number, number]) {}

  /** `isReshaped` is false where only an edge has moved, so that nothing need be made anew. */
  onChange(listener: (isReshaped: boolean) => void): void {
    this.listeners.push(listener);
  }

  load(extents: Extent[]): void {
    [this.edges, this.tops] = [[extents[0].from_m], []];
    for (const { from_m, to_m, layer } of extents) {
      if (from_m > this.edges.at(-1)! + SHORTEST_M) this.append(from_m, "unknown");
      this.append(to_m, layer);
    }
    this.tell(true);
  }

  get extents(): Extent[] {
    return this.tops.flatMap((layer, index) =>
      layer === "unknown" ? [] : [{ from_m: this.edges[index], to_m: this.edges[index + 1], layer }],
    );
  }

  reach(edge: number): [number, number] {
    const [before, after] = [this.edges[edge - 1], this.edges[edge + 1]];
    return [before === undefined ? this.limitsM[0] : before + SHORTEST_M, after === undefined ? this.limitsM[1] : after - SHORTEST_M];
  }

  move(edge: number, toM: number): void {
    const [least, most] = this.reach(edge);
    this.edges[edge] = Math.min(Math.max(toM, least), most);
    this.tell(false);
  }

  setTop(index: number, top: Top): void {
    this.tops[index] = top;
    this.tell(false);
  }

  split(index: number): void {
    this.edges.splice(index + 1, 0, (this.edges[index] + this.edges[index + 1]) / 2);
    this.tops.splice(index, 0, this.tops[index]);
    this.tell(true);
  }

  /** Its neighbour takes its place. */
  remove(index: number): void {
    this.edges.splice(index || 1, 1);
    this.tops.splice(index, 1);
    this.tell(true);
  }

  private append(toM: number, top: Top): void {
    this.edges.push(toM);
    this.tops.push(top);
  }

  private tell(isReshaped: boolean): void {
    for (const listener of this.listeners) listener(isReshaped);
  }
}
