/** Chainage as people read it, from distance along a centreline. */

/** First distance, last distance, first station, and 1 or -1 as the stations run. */
export type StationRange = [number, number, number, number];

export interface Tick {
  distanceM: number;
  label: string;
}

/** The smallest of 1, 2, 5, 10, 20… that is at least this. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least * (1 - 1e-9))!;
}

export class Stations {
  constructor(
    private readonly ranges: StationRange[],
    private readonly unit: string,
    private readonly unitM: number,
  ) {}

  label(distanceM: number, decimals = 0): string {
    const [first, , station, sign] = this.ranges.findLast((range) => range[0] <= distanceM) ?? this.ranges[0];
    return this.format((station + sign * (distanceM - first)) / this.unitM, decimals);
  }

  /** Of a typed station. Where an equation makes it occur twice, the one nearer `nearM`. */
  distanceOf(text: string, nearM: number): number | undefined {
    const parts = /^(?:ch|sta|k)?\.?\s*(-?)(?:(\d+)\s*\+\s*)?(\d+(?:[.,]\d*)?)$/i.exec(text.trim());
    if (!parts) return undefined;
    const size = Number(parts[2] ?? 0) * (this.unit === "m" ? 1000 : 100) + Number(parts[3].replace(",", "."));
    const stationM = (parts[1] ? -size : size) * this.unitM;
    return this.ranges
      .flatMap(([first, last, station, sign]) => {
        const distanceM = first + sign * (stationM - station);
        return distanceM > first - 0.06 && distanceM < last + 0.06 ? [distanceM] : [];
      })
      .sort((one, other) => Math.abs(one - nearM) - Math.abs(other - nearM))[0];
  }

  /** A round interval, in the site's own unit, that is at least this long. */
  step(leastM: number): number {
    return roundStep(Math.max(leastM / this.unitM, 0.1));
  }

  /** Every round station between two distances. The count restarts at each equation. */
  ticks(fromM: number, toM: number, step: number): Tick[] {
    const stepM = step * this.unitM;
    return this.ranges.flatMap(([first, last, station, sign]) => {
      const origin = sign * station - first;
      const ticks: Tick[] = [];
      const end = origin + Math.min(last, toM) + 1e-6;
      for (let count = Math.ceil((origin + Math.max(first, fromM) - 1e-6) / stepM); count * stepM <= end; count++) {
        ticks.push({ distanceM: count * stepM - origin, label: this.format(sign * count * step, step < 1 ? 1 : 0) });
      }
      return ticks;
    });
  }

  /** Each equation, labelled with the station back and the station ahead. */
  equations(): Tick[] {
    return this.ranges.slice(1).map(([distanceM]) => ({
      distanceM,
      label: `${this.label(distanceM - 1e-6, 1)} = ${this.label(distanceM, 1)}`,
    }));
  }

  private format(station: number, decimals: number): string {
    const digits = this.unit === "m" ? 3 : 2;
    const number = Math.abs(station).toFixed(decimals);
    const [whole, fraction] = number.split(".");
    const padded = whole.padStart(digits + 1, "0");
    const sign = station < 0 && Number(number) ? "-" : "";
    return `${sign}${padded.slice(0, -digits)}+${padded.slice(-digits)}${fraction ? `.${fraction}` : ""}`;
  }
}
