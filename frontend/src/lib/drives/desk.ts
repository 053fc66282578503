/** A drive as the page holds it: its data, the one cursor, and what is chosen for labelling. */

export type Span = [number, number];
export type Scope = "section" | "group" | "stretch";
export type Topic = "cursor" | "choice" | "labels" | "offset";

interface Timed {
  start_s: number;
  end_s: number;
}

export interface Section extends Timed {
  section: number;
  group: number;
  corrected: number | null;
  surface: number | null;
}

type Measure = "start_m" | "end_m" | "start_lon" | "start_lat" | "end_lon" | "end_lat" | "speed_kmh" | "laeq" | "confidence";

export interface Segment extends Section, Record<Measure, number | null> {
  flags: string[];
  tyre: string | null;
  unknown_reason: string | null;
  chainage: string;
}

export interface Label extends Timed {
  surface: number;
}

export interface SurfaceClass {
  id: number;
  name: string;
  colour: string;
  friction_low: number | null;
  friction_high: number | null;
}

export interface Drive {
  unit: string;
  surface_basis: string;
  segments: Segment[];
  sections: Section[];
  labels: Label[];
  flag_meanings: Record<string, string>;
  unknown_reasons: Record<string, string>;
}

export interface Trace {
  duration_s: number;
  step_s: number;
  level: { first_s: number };
  levels: (number | null)[];
  speed: { first_s: number; kmh: (number | null)[] } | null;
  offset_s: number;
  suggested_offset_s: number | null;
  scalogram: { range_hz: Span };
}

export type Units = Record<"speed_kmh" | "distance_m", { unit: string; factor: number }>;

/** The last that starts by then. */
export function at<Item extends Timed>(items: Item[], timeS: number): Item | undefined {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].start_s <= timeS) low = middle + 1;
    else high = middle;
  }
  return items[low - 1];
}

export function middleS({ start_s, end_s }: Timed): number {
  return (start_s + end_s) / 2;
}

export class Desk {
  cursorS = 0;
  /** Where the last click was. It stays while the cursor runs on with the sound. */
  chosenS = 0;
  scope: Scope = "section";
  stretch: Span | null = null;
  /** How far the track is slid from the offset that was analysed. */
  slideS = 0;
  play: (fromS: number) => void = () => {};
  private awaitsEnd = false;
  private readonly listeners: [Topic[], () => void][] = [];

  constructor(
    readonly drive: Drive,
    readonly trace: Trace,
    public classes: SurfaceClass[],
    readonly units: Units,
  ) {}

  get segment(): Segment {
    return at(this.drive.segments, this.cursorS) ?? this.drive.segments[0];
  }

  get section(): Section {
    return at(this.drive.sections, this.chosenS) ?? this.drive.sections[0];
  }

  get chosenSpans(): Span[] {
    if (this.scope === "stretch") return this.stretch ? [this.stretch] : [];
    const { section, scope } = this;
    const chosen = scope === "group" ? this.drive.sections.filter(({ group }) => group === section.group) : [section];
    return chosen.map(({ start_s, end_s }) => [start_s, end_s]);
  }

  labelAt(timeS: number): Label | undefined {
    const label = at(this.drive.labels, timeS);
    return label && timeS < label.end_s ? label : undefined;
  }

  /** Runs `listener` now, and whenever one of these changes. */
  watch(topics: Topic[], listener: () => void): void {
    this.listeners.push([topics, listener]);
    listener();
  }

  tell(...changed: Topic[]): void {
    for (const [topics, listener] of this.listeners) if (topics.some((topic) => changed.includes(topic))) listener();
  }

  moveCursor(timeS: number): void {
    this.cursorS = this.within(timeS);
    this.tell("cursor");
  }

  choose(timeS: number): void {
    this.cursorS = this.chosenS = this.within(timeS);
    this.tell("cursor", "choice");
  }

  /** A click. While a stretch is being chosen, clicks give its two ends in turn. */
  pick(timeS: number): void {
    if (this.scope === "stretch") {
      const { start_s, end_s } = at(this.drive.segments, timeS) ?? this.segment;
      const ends = [start_s, end_s, ...(this.awaitsEnd && this.stretch ? this.stretch : [])];
      this.stretch = [Math.min(...ends), Math.max(...ends)];
      this.awaitsEnd = !this.awaitsEnd;
    }
    this.choose(timeS);
    this.play(this.cursorS);
  }

  chooseStretch(oneS: number, otherS: number): void {
    [this.scope, this.awaitsEnd] = ["stretch", false];
    this.stretch = [this.within(Math.min(oneS, otherS)), this.within(Math.max(oneS, otherS))];
    this.tell("choice");
  }

  private within(timeS: number): number {
    return Math.min(Math.max(timeS, 0), this.trace.duration_s);
  }
}
