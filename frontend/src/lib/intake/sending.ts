/** A parcel's way to the server, which outlasts a restart or a lost connection. */

import { type DetailedError, Upload } from "tus-js-client";

import { ApiError, csrfToken, sendForm, sendJson, waitMsOf } from "../api";
import type { Parcel } from "./parcels";

export interface Addresses {
  uploads: string;
  submissions: string;
  photos: string;
}

export interface Submitted {
  id: number;
  duplicate: boolean;
  result: unknown;
  /** Why any photos of a batch could not be sent. */
  unsent: string[];
}

export interface Watcher {
  signal: AbortSignal;
  onProgress(bytes: number): void;
  /** `isBusy` if the server did answer, and asked for a pause. */
  onWaiting(isBusy: boolean): void;
}

const CHUNK_BYTES = 8 * 1024 ** 2;
// Up to here there is nothing worth resuming, and one request is quicker than two.
export const SMALL_BYTES = 2 * 1024 ** 2;
const SAMPLE_BYTES = 64 * 1024;
// About ten minutes in all, counted afresh whenever bytes get through.
const PAUSES_MS = [300, 1000, ...Array<number>(300).fill(2000)];
const TOO_MANY = 429;
// 0 stands for no answer at all, and 409 for an offset that must be asked for again.
const PASSING_STATUSES = [0, 409, 423, TOO_MANY, 502, 503, 504];
// So that a retry of many photos goes on from the one that it stopped at.
const uploaded = new WeakMap<File, number>();

export async function send(parcel: Parcel, to: Addresses, watcher: Watcher): Promise<Submitted> {
  const files: { upload: number; name: string }[] = [];
  const unsent: string[] = [];
  let before = 0;
  for (const [number, file] of parcel.entries()) {
    const ofFile = { ...watcher, onProgress: (bytes: number) => watcher.onProgress(before + bytes) };
    try {
      files.push({ upload: await uploadOnce(file, to.uploads, ofFile), name: parcel.paths?.[number] ?? file.name });
    } catch (error) {
      // One bad photo must not sink the rest.
      if (!parcel.paths || !isFaultOfFile(error) || unsent.length === parcel.length - 1) throw error;
      unsent.push(error.message);
    }
    watcher.onProgress((before += file.size));
  }
  const address = parcel.paths ? to.photos : to.submissions;
  const post = () => sendJson<Submitted>(address, { ...parcel.purpose, files });
  return { ...(await patiently(post, watcher)), unsent };
}

function isFaultOfFile(error: unknown): error is ApiError {
  return error instanceof ApiError && (error.code === "unreadable" || [400, 413].includes(error.status));
}

async function uploadOnce(file: File, address: string, watcher: Watcher): Promise<number> {
  if (!uploaded.has(file)) uploaded.set(file, await uploadFile(file, address, watcher));
  return uploaded.get(file)!;
}

/** Gives the upload's id. */
export function uploadFile(file: File, address: string, watcher: Watcher): Promise<number> {
  return (file.size <= SMALL_BYTES ? uploadWhole : uploadInChunks)(file, address, watcher);
}

async function uploadWhole(file: File, address: string, watcher: Watcher): Promise<number> {
  const form = new FormData();
  form.append("file", new Blob([await read(file, 0, file.size)]), file.name);
  const post = () => sendForm<{ id: number }>(address, form, watcher.signal);
  return (await patiently(post, watcher)).id;
}

async function uploadInChunks(file: File, address: string, watcher: Watcher): Promise<number> {
  const fingerprint = `${address} ${file.name} ${file.size} ${file.lastModified} ${await sum(file)}`;
  return new Promise((resolve, reject) => {
    const upload = new Upload(file, {
      endpoint: `${address}tus/`,
      chunkSize: CHUNK_BYTES,
      metadata: { filename: file.name },
      headers: { "X-CSRFToken": csrfToken() },
      fingerprint: async () => fingerprint,
      removeFingerprintOnSuccess: true,
      retryDelays: PAUSES_MS,
      onAfterResponse: (_, response) => {
        if (response.getStatus() !== TOO_MANY) return undefined;
        watcher.onWaiting(true);
        return pause(waitMsOf(response.getHeader("Retry-After")));
      },
      onShouldRetry: (error) => {
        const status = error.originalResponse?.getStatus() ?? 0;
        watcher.onWaiting(status === TOO_MANY);
        return PASSING_STATUSES.includes(status);
      },
      onProgress: watcher.onProgress,
      onError: (error) => reject(apiError(error as DetailedError)),
      onSuccess: ({ lastResponse }) => resolve(Number(lastResponse.getHeader("RoadQA-Upload"))),
    });
    watcher.signal.addEventListener("abort", () => {
      upload.abort(true).catch(() => undefined);
      reject(watcher.signal.reason);
    });
    upload.findPreviousUploads().then(([earlier]) => {
      watcher.signal.throwIfAborted();
      if (earlier) upload.resumeFromPreviousUpload(earlier);
      upload.start();
    }).catch(reject);
  });
}

/** An instrument's files may share their name, size and date, yet must not resume each other. */
async function sum(file: File): Promise<number> {
  let hash = 0;
  for (const start of [0, file.size / 2, file.size - SAMPLE_BYTES].map(Math.floor)) {
    for (const byte of new Uint8Array(await read(file, start, start + SAMPLE_BYTES))) {
      hash = (Math.imul(hash, 31) + byte) | 0;
    }
  }
  return hash;
}

async function read(file: File, start: number, end: number): Promise<ArrayBuffer> {
  try {
    return await file.slice(start, end).arrayBuffer();
  } catch {
    const remedy = "Close it in any other program, then add it again.";
    throw new ApiError(0, "unreadable", `${file.name} cannot be read from this device. ${remedy}`);
  }
}

function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

async function patiently<T>(attempt: () => Promise<T>, watcher: Watcher): Promise<T> {
  for (const pauseMs of PAUSES_MS) {
    watcher.signal.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      const status = error instanceof ApiError ? error.status : 0;
      if (watcher.signal.aborted || !PASSING_STATUSES.includes(status)) throw error;
      watcher.onWaiting(status === TOO_MANY);
      await pause(Math.max(pauseMs, error instanceof ApiError ? error.waitMs : 0));
    }
  }
  return attempt();
}

function apiError(error: DetailedError): Error {
  const response = error.originalResponse;
  if (!response?.getHeader("Content-Type")?.includes("json") || !response.getBody()) return error;
  const { code, message } = JSON.parse(response.getBody()).error;
  return new ApiError(response.getStatus(), code, message);
}
