/** Uploads a model or an archive, resumably if it is large, and hands it to the job that checks it. */

import { sendJson } from "../lib/api";
import { uploadFile } from "../lib/intake/sending";

export default function fileImport(root: HTMLElement): void {
  const input = root.querySelector("input")!;
  const button = root.querySelector("button")!;
  const bar = root.querySelector("progress")!;
  const fault = root.querySelector<HTMLElement>("[role=alert]")!;
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", async () => {
    const file = input.files?.[0];
    if (!file) return;
    [button.disabled, bar.hidden, bar.value, fault.hidden] = [true, false, 0, true];
    try {
      const upload = await uploadFile(file, root.dataset.uploads!, {
        signal: new AbortController().signal,
        onProgress: (bytes) => (bar.value = bytes / file.size),
        onWaiting: () => bar.removeAttribute("value"),
      });
      await sendJson(root.dataset.imports!, { upload });
      document.body.dispatchEvent(new Event(root.dataset.then!));
    } catch (error) {
      [fault.textContent, fault.hidden] = [`${(error as Error).message} Choose the file again.`, false];
    }
    [button.disabled, bar.hidden, input.value] = [false, true, ""];
  });
}
