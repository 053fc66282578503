/** The live page. Its map is loaded only once some stream has a position. */

import { partsOf } from "../lib/dom";
import { Cards } from "../lib/streams/cards";
import { followStreams, type Stream } from "../lib/streams/streams";

export default function streams(root: HTMLElement): void {
  const part = partsOf(root);
  const address = root.dataset.streams!;
  const cards = new Cards(part("cards"), "canClose" in root.dataset ? address : undefined);
  let current: Stream[] = [];
  followStreams(address, (found, nowMs) => {
    current = found;
    part("open").hidden = !found.length;
    part("none").hidden = found.length > 0;
    cards.show(found, nowMs);
    if (!part("map").hidden || !found.some((stream) => stream.provisional.trail?.length)) return;
    part("map").hidden = false;
    void import("../lib/streams/map").then(({ streamsMap }) => streamsMap(part("map"), () => current));
  });
}
