/** Reads the saved style, and offers the hosts that it needs and may not yet contact. */

import type { StyleSpecification } from "maplibre-gl";

const read = async (url: string) => (await fetch(url, { referrerPolicy: "origin" })).json();
const originOf = (address: unknown) => (typeof address === "string" && /^https?:\/\/[^/?]+/i.exec(address)?.[0].toLowerCase()) || "";

export default async function basemapHosts(notice: HTMLElement): Promise<void> {
  const allowed = notice.dataset.allowed!.split(" ").map((origin) => new RegExp(`^${origin.replaceAll(".", "\\.").replace("*", ".+")}$`));
  const isAllowed = (address: unknown) => allowed.some((origin) => origin.test(originOf(address)));
  try {
    const addresses = await addressesIn(await read(notice.dataset.style!), isAllowed);
    const missing = [...new Set(addresses.filter((address) => !isAllowed(address)).map(originOf))].filter(Boolean);
    if (!missing.length) return;
    const field = document.getElementById(notice.dataset.field!) as HTMLInputElement;
    field.value = [field.value, ...missing].join(" ").trim();
    notice.textContent = `This style also draws from ${missing.join(", ")}, now listed under other hosts. Save to allow it.`;
  } catch {
    notice.textContent = "This browser could not read the style. Check its address, and any key in it.";
  }
  notice.hidden = false;
}

async function addressesIn(style: StyleSpecification, isAllowed: (address: unknown) => boolean): Promise<unknown[]> {
  const sprites = typeof style.sprite === "string" ? [style.sprite] : (style.sprite ?? []).map(({ url }) => url);
  const addresses: unknown[] = [style.glyphs, ...sprites];
  for (const source of Object.values(style.sources) as { url?: string; data?: unknown; tiles?: string[] }[]) {
    const described = source.url && isAllowed(source.url) ? await read(source.url).catch(() => source) : source;
    addresses.push(source.url, source.data, ...(described.tiles ?? []));
  }
  return addresses;
}
