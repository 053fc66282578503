/** A file too large for one request goes first as a resumable upload, and the form then names it. */

import { uploadFile } from "../lib/intake/sending";

const ONE_REQUEST_BYTES = 30 * 1024 ** 2;

export default function poolImport(root: HTMLElement): void {
  const form = root as HTMLFormElement;
  const input = form.querySelector<HTMLInputElement>("input[type=file]")!;
  const button = form.querySelector("button")!;
  const bar = form.querySelector("progress")!;
  const fault = form.querySelector<HTMLElement>("[data-fault]")!;
  form.addEventListener("submit", async (event) => {
    const file = input.files?.[0];
    if (!file || file.size <= ONE_REQUEST_BYTES) return;
    event.preventDefault();
    [button.disabled, bar.hidden, fault.hidden] = [true, false, true];
    try {
      const upload = await uploadFile(file, form.dataset.uploads!, {
        signal: new AbortController().signal,
        onProgress: (bytes) => (bar.value = bytes / file.size),
        onWaiting: () => bar.removeAttribute("value"),
      });
      form.querySelector<HTMLInputElement>("input[name=upload]")!.value = `${upload}`;
      input.value = "";
      form.submit();
    } catch (error) {
      [fault.textContent, fault.hidden] = [`${(error as Error).message} Try again.`, false];
      [button.disabled, bar.hidden] = [false, true];
    }
  });
}
