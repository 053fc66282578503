/** Pairs a robot's log or a sound recording with its GPS track, from the first bytes of each file. */

import type { Found } from "./parcels";

export interface RecordingRules {
  headBytes: number;
  signs: Record<string, string>;
  trackName: string;
  textSuffixes: string[];
  soundSuffixes: string[];
  phoneFiles: string[];
}

interface Seen {
  file: File;
  folder: string;
  stem: string;
  kind: string;
}

/** A track goes with the recording of its name. Any other goes with those that have none. */
export async function withRecordings(found: Found[], rules: RecordingRules): Promise<Map<File, File[]>> {
  if (found.length < 2) return new Map();
  const seen = await Promise.all(found.map((each) => look(each, rules)));
  const mains = seen.filter(({ kind }) => kind === "log" || kind === "sound");
  const own = new Map(mains.map((main) => [main, seen.filter((each) => belongs(each, main, rules))]));
  const owned = new Set([...own.values()].flat());
  const isTrack = ({ kind, stem }: Seen) => kind === "track" || (kind === "fixes" && new RegExp(rules.trackName, "i").test(stem));
  const spare = seen.filter((each) => !owned.has(each) && isTrack(each));
  const partsOf = (main: Seen) => (own.get(main)!.length ? own.get(main)! : spare.filter(({ folder }) => folder === main.folder));
  return new Map(mains.filter((main) => !owned.has(main)).map((main) => [main.file, partsOf(main).map(({ file }) => file)]));
}

async function look({ file, path }: Found, rules: RecordingRules): Promise<Seen> {
  const [, stem, suffix = ""] = /^(.*?)(\.[^.]*)?$/s.exec(file.name)!;
  return { file, stem, folder: path.slice(0, path.lastIndexOf("/") + 1), kind: await kindOf(file, stem, suffix.toLowerCase(), rules) };
}

async function kindOf(file: File, stem: string, suffix: string, rules: RecordingRules): Promise<string> {
  if (rules.soundSuffixes.includes(suffix)) return "sound";
  if (stem === rules.phoneFiles[0]) return "log";
  if (!rules.textSuffixes.includes(suffix)) return "";
  // Sending a file that cannot be read will say why.
  const head = await file.slice(0, rules.headBytes).text().catch(() => "");
  return Object.keys(rules.signs).find((kind) => new RegExp(rules.signs[kind], "i").test(head)) ?? "";
}

function belongs(part: Seen, main: Seen, { phoneFiles }: RecordingRules): boolean {
  if (part.folder !== main.folder || part === main) return false;
  if (main.stem === phoneFiles[0]) return phoneFiles.includes(part.stem);
  return ["track", "fixes"].includes(part.kind) && part.stem.toLowerCase() === main.stem.toLowerCase();
}
