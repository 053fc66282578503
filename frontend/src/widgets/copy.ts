import { toast } from "../lib/toast";

/** A button that copies the field named by `data-field`. */
export default function copy(button: HTMLElement): void {
  const field = document.getElementById(button.dataset.field!) as HTMLInputElement;
  button.addEventListener("click", async () => {
    field.select();
    // The clipboard is closed to pages served without HTTPS.
    if (!navigator.clipboard) return toast("Selected. Press Ctrl+C to copy.");
    await navigator.clipboard.writeText(field.value);
    toast("Copied.");
  });
}
