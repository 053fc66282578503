/** The centreline editor: the map, its buttons, and the same line as text. */

import { type Parts, partsOf } from "../lib/dom";
import { boxAround, createRoadMap, type RoadMap } from "../lib/map";
import { grouped } from "../lib/numbers";
import { inWords, lengthM, readLine, readPoint, writeLine } from "../lib/roads/coordinates";
import { Sketch } from "../lib/roads/sketch";
import { editOnMap, LEAST_DRAWING_ZOOM } from "../lib/roads/sketch-layers";
import { toast } from "../lib/toast";

const ARRIVAL_ZOOM = 16;
const SHOWN_FROM_M = 0.05;

function wireButtons(form: HTMLElement, part: Parts, sketch: Sketch): void {
  const buttons: Record<string, [() => void, () => boolean]> = {
    undo: [() => sketch.undo(), () => sketch.canUndo],
    delete: [() => sketch.removeSelected(), () => sketch.selected !== null],
    reverse: [() => sketch.edit(sketch.points.toReversed()), () => sketch.points.length > 1],
    clear: [() => sketch.edit([]), () => sketch.points.length > 0],
  };
  for (const [name, [act, isOffered]] of Object.entries(buttons)) {
    part(name).addEventListener("click", act);
    sketch.addEventListener("change", () => (part<HTMLButtonElement>(name).disabled = !isOffered()));
  }
  form.addEventListener("keydown", (event) => {
    const isTyping = (event.target as Element).matches("input, textarea");
    if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || isTyping) return;
    // The browser would also undo whatever was last typed in a field.
    event.preventDefault();
    sketch.undo();
  });
}

function wireText(part: Parts, sketch: Sketch, roadMap: RoadMap): void {
  const typed = part<HTMLTextAreaElement>("typed");
  const complain = (fault: string) => typed.setCustomValidity((part("fault").textContent = fault));
  let isTyping = false;
  typed.addEventListener("input", () => {
    const read = readLine(typed.value);
    if (typeof read === "string") return complain(read);
    isTyping = true;
    sketch.edit(read);
    isTyping = false;
    if (read.length) roadMap.fit(boxAround(read));
  });
  typed.addEventListener("invalid", () => (typed.closest("details")!.open = true));
  sketch.addEventListener("change", () => {
    if (!isTyping) typed.value = writeLine(sketch.points);
    complain("");
  });
}

function wireGoTo(part: Parts, { map }: RoadMap): void {
  const where = part<HTMLInputElement>("where");
  const go = () => {
    const center = readPoint(where.value);
    if (!center) return toast("Type a latitude and then a longitude, such as 53.3498, -6.2603.");
    map.jumpTo({ center, zoom: Math.max(map.getZoom(), ARRIVAL_ZOOM) });
    map.getCanvas().focus();
  };
  part("go").addEventListener("click", go);
  where.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    go();
  });
}

function wireHint(part: Parts, { map }: RoadMap): void {
  const show = () => {
    part("centre").textContent = inWords(map.getCenter().toArray());
    part("hint").textContent =
      map.getZoom() < LEAST_DRAWING_ZOOM
        ? "Go to the road first: type its latitude and longitude above, or zoom in."
        : "Click to add a point. Drag a point to move it, or a small dot to put one between.";
  };
  map.on("move", show);
  show();
}

function showLength({ dataset }: HTMLElement, part: Parts, { points }: Sketch): void {
  const digits = { minimumFractionDigits: 1, maximumFractionDigits: 1 };
  const text = (metres: number) => `${grouped(metres * Number(dataset.perMetre), digits)} ${dataset.unit}`;
  const drawnM = lengthM(points);
  part("length").textContent = text(drawnM);
  const statedM = Number(dataset.statedM);
  part("difference").hidden = !statedM || !drawnM || Math.abs(drawnM - statedM) < SHOWN_FROM_M;
  part("difference").textContent =
    `The line is ${text(Math.abs(drawnM - statedM))} ${drawnM < statedM ? "shorter" : "longer"} than stated ` +
    `(${((100 * Math.abs(drawnM - statedM)) / statedM).toFixed(1)} %).` +
    (drawnM < statedM ? " If the end chainage follows it, tests past the new end are kept but have no place." : "");
}

export default async function drawLine(form: HTMLElement) {
  const part = partsOf(form);
  const field = form.querySelector<HTMLInputElement>('[name="coordinates"]')!;
  const sketch = new Sketch(JSON.parse(field.value || "null") ?? []);
  const extent = () => (sketch.points.length ? boxAround(sketch.points) : null);
  const roadMap = await createRoadMap(part("map"), {
    projectId: document.body.dataset.projectId!,
    shows: (road) => road.id !== Number(form.dataset.site),
    extent,
  });
  roadMap.fit(extent());
  editOnMap(roadMap.map, sketch);
  wireButtons(form, part, sketch);
  wireText(part, sketch, roadMap);
  wireGoTo(part, roadMap);
  wireHint(part, roadMap);
  sketch.addEventListener("change", () => {
    field.value = JSON.stringify(sketch.points);
    showLength(form, part, sketch);
  });
  sketch.amend(sketch.points, null);

  let isSaving = false;
  form.addEventListener("submit", () => (isSaving = true));
  addEventListener("beforeunload", (event) => sketch.canUndo && !isSaving && event.preventDefault());
  return () => roadMap.remove();
}
