/** Keeps boxes ticked when a live refresh replaces the list that holds them. */

export default function keptTicks(root: HTMLElement): void {
  const boxes = () => [...root.querySelectorAll<HTMLInputElement>("[type=checkbox]")];
  const read = () => new Set(boxes().filter((box) => box.checked).map((box) => box.id));
  let ticked = read();
  root.addEventListener("change", () => (ticked = read()));
  new MutationObserver(() => boxes().forEach((box) => (box.checked = ticked.has(box.id)))).observe(root, { childList: true });
}
