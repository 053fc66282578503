/** Uploads the chosen photos, then posts them to the form's address with its other fields. */

import { ApiError, sendJson } from "../lib/api";
import { uploadFile } from "../lib/intake/sending";

export default function coatingUpload(root: HTMLElement): void {
  const form = root as HTMLFormElement;
  const input = form.querySelector<HTMLInputElement>("[type=file]")!;
  const [bar, fault] = [form.querySelector("progress")!, form.querySelector<HTMLElement>("[role=alert]")!];
  form.addEventListener("submit", (event) => event.preventDefault());
  input.addEventListener("click", (event) => form.reportValidity() || event.preventDefault());
  const take = async () => {
    if (!input.files?.length) return;
    [bar.hidden, fault.hidden] = [false, true];
    try {
      const files = await uploadAll([...input.files], form.dataset.uploads!, bar);
      await sendJson(form.action, { ...Object.fromEntries(new FormData(form)), files });
      if (!("stays" in form.dataset)) location.reload();
    } catch (error) {
      fault.textContent = error instanceof ApiError ? error.message : "The upload failed. Try again.";
      fault.hidden = false;
    }
    [bar.hidden, input.value] = [true, ""];
  };
  input.addEventListener("change", take);
  void take();
}

async function uploadAll(chosen: File[], address: string, bar: HTMLProgressElement) {
  const files: { upload: number; name: string }[] = [];
  bar.max = chosen.length;
  for (const file of chosen) {
    const onProgress = (bytes: number) => (bar.value = files.length + bytes / file.size);
    const watcher = { signal: new AbortController().signal, onProgress, onWaiting: () => undefined };
    bar.value = files.push({ upload: await uploadFile(file, address, watcher), name: file.name });
  }
  return files;
}
