/** Takes files from a drop anywhere on the page, or from the "Add files" button. */

import { droppedFiles, type Purpose } from "../lib/intake/parcels";
import { Tray } from "../lib/intake/tray";
import { toast } from "../lib/toast";

export default function intake(root: HTMLElement): void {
  const tray = new Tray(root);
  takeChosenFiles(tray);
  takeDroppedFiles(tray);
  runColumnsDialog();
}

function takeChosenFiles(tray: Tray): void {
  const input = document.getElementById("add-files") as HTMLInputElement;
  let purpose: Purpose | undefined;
  const take = () => {
    if (input.files?.length) tray.add([...input.files].map((file) => ({ file, path: file.name })), purpose);
    // Otherwise choosing the same file again would be no change.
    input.value = "";
  };
  input.addEventListener("change", take);
  document.addEventListener("click", (event) => {
    const button = (event.target as Element).closest<HTMLElement>("[data-add-files]");
    // This click comes back here too, and so clears the purpose of an earlier one.
    if (button) input.click();
    if (button || event.target === input) purpose = JSON.parse(button?.dataset.addFiles || "{}");
  });
  take();
}

function takeDroppedFiles(tray: Tray): void {
  const veil = document.getElementById("drop-veil")!;
  const holdsFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
  const accept = (event: DragEvent) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    veil.hidden = false;
  };
  addEventListener("dragenter", accept);
  addEventListener("dragover", accept);
  addEventListener("dragleave", (event) => event.relatedTarget || (veil.hidden = true));
  // A drag that is given up may end without a `dragleave`, but the pointer is then free to move.
  addEventListener("pointermove", () => (veil.hidden = true));
  addEventListener("drop", (event) => {
    veil.hidden = true;
    if (!holdsFiles(event)) return;
    event.preventDefault();
    droppedFiles(event.dataTransfer!).then(
      (found) => tray.add(found),
      () => toast("That folder cannot be read. Open it, and drop its files instead."),
    );
  });
}

function runColumnsDialog(): void {
  const dialog = document.getElementById("columns-dialog") as HTMLDialogElement;
  dialog.addEventListener("htmx:afterSwap", () => dialog.open || dialog.showModal());
  dialog.addEventListener("click", (event) => {
    if ((event.target as Element).closest("[data-close]")) dialog.close();
  });
  document.body.addEventListener("intake:changed", () => dialog.close());
}
