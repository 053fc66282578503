/** The box in a table's heading ticks every row. */
export default function tickAll(form: HTMLElement): void {
  const all = form.querySelector<HTMLInputElement>("input[data-all]");
  all?.addEventListener("change", () => {
    for (const box of form.querySelectorAll<HTMLInputElement>("tbody input[type=checkbox]")) box.checked = all.checked;
  });
}
