/** Lengths, places and times as the project writes them. */

import { grouped } from "../lib/numbers";
import { kit, phone, roadOf } from "./phone";
import type { Spot } from "./types";

export const lengthUnit = () => (kit().units === "us" ? { symbol: "ft", metres: 0.3048 } : { symbol: "m", metres: 1 });

export function length(metres: number, decimals = 0): string {
  const unit = lengthUnit();
  return `${grouped(metres / unit.metres, { minimumFractionDigits: decimals, maximumFractionDigits: decimals })} ${unit.symbol}`;
}

export const offset = (offsetM: number) => `${length(Math.abs(offsetM), 1)}${offsetM < 0 ? " left" : offsetM > 0 ? " right" : ""}`;

export function laneName(site?: number | null, lane?: number | null): string {
  return roadOf(site)?.lanes.find((each) => each.id === lane)?.name ?? "";
}

export function fullPlace(spot: Spot): string {
  const site = phone.roads.length > 1 ? roadOf(spot.site)?.name : "";
  return [site, spot.label, laneName(spot.site, spot.lane)].filter(Boolean).join(", ");
}

export function moment(instant: string | number): string {
  return new Date(instant).toLocaleString("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
}

/** Undefined if it is empty, and NaN if it is no number. A decimal comma is a point. */
export function numberIn(text = ""): number | undefined {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  if (!plain) return undefined;
  return /^-?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}
