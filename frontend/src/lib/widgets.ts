/** `<div data-widget="name">` loads widgets/name.ts and calls its default export. */

type Cleanup = () => void;
export type Widget = (element: HTMLElement) => void | Cleanup | Promise<void | Cleanup>;

const modules = import.meta.glob<{ default: Widget }>("../widgets/*.ts");
const mounted = new WeakMap<Element, Promise<void | Cleanup>>();

export function mountWidgets(root: Element): void {
  for (const element of [root, ...root.querySelectorAll("[data-widget]")]) {
    if (!(element instanceof HTMLElement) || !element.dataset.widget) continue;
    if (mounted.has(element)) continue;
    const load = modules[`../widgets/${element.dataset.widget}.ts`];
    mounted.set(
      element,
      load().then((module) => (element.isConnected ? module.default(element) : undefined)),
    );
  }
}

export function unmountWidgets(element: Element): void {
  void mounted.get(element)?.then((cleanup) => cleanup?.());
  mounted.delete(element);
}
