/** A form whose file is stored without being analysed, and then named to the API with the rest. */

import { sendForm, sendJson } from "../lib/api";
import { toast } from "../lib/toast";

export default function driveUpload(root: HTMLElement): void {
  const form = root as HTMLFormElement;
  const send = async () => {
    const [{ file, ...rest }, body] = [Object.fromEntries(new FormData(form)), new FormData()];
    body.set("file", file);
    const upload = await sendForm<{ id: number }>(form.dataset.uploads!, body);
    await sendJson(form.action, { ...rest, upload: upload.id });
    form.reset();
  };
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = form.querySelector("button")!;
    button.disabled = true;
    await send().catch((error: Error) => toast(error.message));
    button.disabled = false;
  });
}
