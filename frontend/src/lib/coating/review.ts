/** What the review API says of a tray. */

export type Point = [number, number];
export type LayerName = "automatic" | "corrected" | "preview" | "confirmed";

export interface Layer {
  values: Record<string, number | undefined>;
  bases: Record<string, string>;
  origin: string;
  map: string;
  left_out: number[];
}

export interface Stone {
  id: number;
  point: Point;
  left_px: number;
  top_px: number;
  width_px: number;
  height_px: number;
  cut: boolean;
  counted: boolean;
  excluded: boolean;
  coverage_pct: number;
  bare_pct: number;
  insufficient_pct: number | null;
  thin_pct: number | null;
  thick_pct: number | null;
  score_pct: number | null;
  grade: number | null;
  reason: string;
}

export interface Review {
  stamp: string;
  shows_thickness: boolean;
  is_loose: boolean;
  is_confirmed: boolean;
  photo: string;
  warnings: string[];
  layers: { automatic: Layer; corrected: Layer; preview?: Layer; confirmed?: Layer };
  ratings: { label: string; rule: string; result: string }[];
  stones: Stone[];
  corrections: { text: string; kind: string; by: string; applies: boolean }[];
  can_redo: boolean;
  retraining: { state: string; problem: string | null } | null;
}

export const LAYER_LABELS: Record<LayerName, string> = {
  automatic: "Automatic",
  confirmed: "Confirmed",
  corrected: "Corrected",
  preview: "Preview",
};

export type Roles = <Kind extends HTMLElement = HTMLElement>(name: string) => Kind;

/** A viewer's page lacks the controls that change things, and gets a loose element for each. */
export function rolesOf(root: HTMLElement): Roles {
  return <Kind extends HTMLElement>(name: string) =>
    root.querySelector<Kind>(`[data-role="${name}"]`) ?? (document.createElement("input") as HTMLElement as Kind);
}

export function percent(value: number): string {
  return `${value.toFixed(1)}\u00a0%`;
}
