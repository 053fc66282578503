import { grouped } from "../lib/numbers";

/** The Tests page: keeps its ticks through live refreshes, and its filters in the address. */
export default function testList(root: HTMLElement): void {
  const ticked = new Set<string>();
  const results = () => root.querySelector<HTMLElement>("#test-results")!;
  const boxes = () => [...root.querySelectorAll<HTMLInputElement>("input[data-test]")];
  const part = (name: string) => root.querySelector<HTMLElement>(`[data-part="${name}"]`);
  let query = results().dataset.query!;
  // Set while everything that matches is selected, to what the list held at that moment.
  let all: { newest: string; count: number } | null = null;

  function clear(): void {
    ticked.clear();
    all = null;
  }

  function show(): void {
    if (!part("bar")) return;
    for (const box of boxes()) box.checked = ticked.has(box.dataset.test!);
    const isWholePage = boxes().every((box) => box.checked);
    const pageBox = root.querySelector<HTMLInputElement>("#tick-page");
    if (pageBox) pageBox.checked = isWholePage;
    const matching = Number(results().dataset.count);
    part("bar")!.hidden = !ticked.size;
    part("count")!.textContent = `${grouped(all?.count ?? ticked.size)} selected`;
    part("all")!.hidden = all !== null || !isWholePage || matching <= ticked.size;
    part("all")!.textContent = `Select all ${grouped(matching)}`;
    for (const link of root.querySelectorAll<HTMLAnchorElement>("[data-action]")) {
      link.href = `${link.dataset.action}?${selection()}`;
    }
  }

  function selection(): URLSearchParams {
    const chosen = new URLSearchParams(all ? `${query}&all=${all.newest}` : "");
    if (!all) for (const id of ticked) chosen.append("id", id);
    chosen.set("next", location.pathname + location.search);
    return chosen;
  }

  root.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || target.type !== "checkbox") return;
    for (const box of target.dataset.test ? [target] : boxes()) {
      ticked[target.checked ? "add" : "delete"](box.dataset.test!);
    }
    all = null;
    show();
  });
  part("all")?.addEventListener("click", () => {
    all = { newest: results().dataset.newest!, count: Number(results().dataset.count) };
    show();
  });
  part("none")?.addEventListener("click", () => {
    clear();
    show();
  });
  root.addEventListener("htmx:afterSwap", () => {
    if (results().dataset.query !== query) {
      // Ticks that another filter hides would be changed unseen.
      clear();
      query = results().dataset.query!;
      const given = [...new URLSearchParams(query)].filter(([, value]) => value);
      history.replaceState(null, "", `?${new URLSearchParams(given)}`);
    }
    root.querySelector("form")!.hidden = !results().dataset.newest;
    show();
  });
  for (const box of boxes()) if (box.checked) ticked.add(box.dataset.test!);
  show();
}
