/** Builds elements from text and nodes, so that users' words never pass through innerHTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** The value of a design token, for canvases that cannot read CSS. */
export function token(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** A symbol from icons.svg, as the `icon` template tag gives it. */
export function icon(name: string): SVGSVGElement {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `/static/icons.svg#${name}`);
  svg.append(use);
  return svg as SVGSVGElement;
}

export type Parts = <Kind extends HTMLElement = HTMLElement>(name: string) => Kind;

/** Finds a widget's `data-part` elements by name. */
export function partsOf(root: HTMLElement): Parts {
  return <Kind extends HTMLElement>(name: string) => root.querySelector<Kind>(`[data-part="${name}"]`)!;
}

/** A basis is its own tone. */
export function badge(words: string, tone = words): HTMLElement {
  return element("span", { class: `badge ${tone}` }, words);
}
