/** From what was dropped to parcels: the files of one submission each, the main one first. */

import { type RecordingRules, withRecordings } from "./recordings";

export interface Rules {
  recordings: RecordingRules;
  maxBytes: number;
  batchSize: number;
  companions: string[];
  leftovers: string[];
  photoSuffixes: string[];
  /** Those whose photos are sorted into groups too. */
  photoMethods: string[];
  mostPhotos: number;
}

export interface Found {
  file: File;
  path: string;
}

/** One with `paths` is a batch of photos, which the server sorts into sets. */
export type Parcel = File[] & { purpose?: Purpose; paths?: string[] };

/** The method and settings, where the page that asked for the files knows what they are for. */
export type Purpose = { method?: string; settings?: Record<string, unknown> };

export const MOST_FILES = 5000;
const LITTER = /^(\.|~\$|thumbs\.db$|desktop\.ini$)/i;

/** Call it in the drop event itself, after which the browser withholds the items. */
export async function droppedFiles(dropped: DataTransfer): Promise<Found[]> {
  const items = [...dropped.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()] as const);
  const found: Found[] = [];
  for (const [entry, file] of items) {
    if (entry?.isDirectory) await walk(entry, found);
    else if (file) found.push({ file, path: file.name });
  }
  return found;
}

async function walk(entry: FileSystemEntry, found: Found[]): Promise<void> {
  if (entry.isFile) {
    const file = await new Promise<File>((ok, fail) => (entry as FileSystemFileEntry).file(ok, fail));
    found.push({ file, path: entry.fullPath });
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  while (found.length <= MOST_FILES) {
    const children = await new Promise<FileSystemEntry[]>((ok, fail) => reader.readEntries(ok, fail));
    if (!children.length) return;
    for (const child of children) if (!LITTER.test(child.name)) await walk(child, found);
  }
}

export async function parcelsOf(found: Found[], rules: Rules, purpose?: Purpose): Promise<Parcel[]> {
  const isPhoto = ({ file }: Found) =>
    (!purpose?.method || rules.photoMethods.includes(purpose.method)) &&
    file.size <= rules.maxBytes &&
    rules.photoSuffixes.some((suffix) => file.name.toLowerCase().endsWith(suffix));
  const others = found.filter((each) => !isPhoto(each));
  const parcels = [...(await ownParcels(others, rules)), ...photoParcels(found.filter(isPhoto), rules)];
  return parcels.map((parcel) => Object.assign(parcel, { purpose }));
}

function photoParcels(photos: Found[], { mostPhotos }: Rules): Parcel[] {
  return Array.from({ length: Math.ceil(photos.length / mostPhotos) }, (_, number) => {
    const some = photos.slice(number * mostPhotos, (number + 1) * mostPhotos);
    // Only the nearest folder can name a test point.
    const paths = some.map(({ path }) => path.split("/").slice(-2).join("/"));
    return Object.assign(some.map(({ file }) => file), { paths });
  });
}

async function ownParcels(found: Found[], rules: Rules): Promise<Parcel[]> {
  const tracks = await withRecordings(found, rules.recordings);
  const byPath = new Map(found.map(({ file, path }) => [path.toLowerCase(), file]));
  const beside = (path: string, suffixes: string[]) =>
    suffixes.flatMap((suffix) => byPath.get(path.toLowerCase().replace(/\.shp$/, suffix)) ?? []);
  const isShape = (path: string) => /\.shp$/i.test(path);
  const shapes = found.filter(({ path }) => isShape(path));
  const taken = new Set(
    shapes.flatMap(({ path }) => beside(path, [...rules.companions, ...rules.leftovers])),
  );
  for (const file of [...tracks.values()].flat()) taken.add(file);
  return found
    .filter(({ file }) => !taken.has(file))
    .map(({ file, path }) => (isShape(path) ? [file, ...beside(path, rules.companions)] : [file, ...(tracks.get(file) ?? [])]));
}

export function bytesOf(parcel: Parcel): number {
  return parcel.reduce((sum, file) => sum + file.size, 0);
}

export function sizeRefusal(parcel: Parcel, rules: Rules): string | undefined {
  const file = parcel.find((each) => each.size > rules.maxBytes);
  if (!file) return undefined;
  const [size, limit] = [file.size / 1024 ** 3, rules.maxBytes / 1024 ** 3];
  return (
    `${file.name} is ${size.toFixed(2)} GB, and a file may be at most ${limit} GB. ` +
    "Export it in shorter parts."
  );
}
