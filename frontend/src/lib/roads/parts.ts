export type Parts = <Kind extends HTMLElement = HTMLElement>(name: string) => Kind;

/** Finds a widget's `data-part` elements by name. */
export function partsOf(root: HTMLElement): Parts {
  return <Kind extends HTMLElement>(name: string) => root.querySelector<Kind>(`[data-part="${name}"]`)!;
}
