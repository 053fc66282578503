/** `<div data-widget="name">` loads widgets/name.ts and calls its default export. */

type Cleanup = () => void;
export type Widget = (element: HTMLElement) => void | Cleanup | Promise<void | Cleanup>;

const modules = import.meta.glob<{ default: Widget }>("../widgets/*.ts");
const mounted = new WeakMap<Element, Promise<void | Cleanup>>();
let stillMounting = 0;

export function mountWidgets(root: Element): void {
  for (const element of [root, ...root.querySelectorAll("[data-widget]")]) {
    if (!(element instanceof HTMLElement) || !element.dataset.widget) continue;
    if (mounted.has(element)) continue;
    const load = modules[`../widgets/${element.dataset.widget}.ts`];
    countMounting(1);
    const mounting = load().then((module) => (element.isConnected ? module.default(element) : undefined));
    mounted.set(element, mounting.finally(() => countMounting(-1)));
  }
}

/** The page has `data-mounting` until all its widgets are there. */
function countMounting(change: number): void {
  stillMounting += change;
  document.documentElement.toggleAttribute("data-mounting", stillMounting > 0);
}

export function unmountWidgets(element: Element): void {
  void mounted.get(element)?.then((cleanup) => cleanup?.());
  mounted.delete(element);
}
