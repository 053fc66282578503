/** The tray's heading, which is all that shows of it while it is folded. */

import type { Outgoing } from "./outgoing";

export function summaryOf(tray: HTMLElement, unsent: Outgoing[], gapCount: number): string {
  const count = (selector: string) => tray.querySelectorAll(selector).length;
  const photos = [...tray.querySelectorAll<HTMLElement>("article[data-photos]")];
  // A set with a card of its own is counted by that.
  const inPhotos = (list: string) =>
    photos
      .flatMap((card) => card.dataset[list]!.match(/\d+/g) ?? [])
      .filter((id) => !count(`[data-submission="${id}"]`)).length;
  const heldUp = unsent.filter((item) => item.isHeldUp).length;
  const notSent = count('[data-standing="Not sent"]');
  const counts = {
    "waiting for the server": heldUp,
    "not sent": notSent,
    uploading: unsent.length - heldUp,
    analysing: count("[data-state=queued], [data-state=running]") + inPhotos("analysing"),
    "to answer": count("[data-state=needs_answer]") + gapCount,
    "to import": count("[data-to-import]"),
    refused: count(".tray-line > .badge.bad") - notSent + photos.reduce((sum, card) => sum + Number(card.dataset.unreadable), 0),
    done: count("[data-state=succeeded]:not([data-to-import])") + inPhotos("done"),
  };
  const parts = Object.entries(counts).filter(([, number]) => number);
  return parts.map(([words, number]) => `${number} ${words}`).join(" · ") || "Added files";
}
