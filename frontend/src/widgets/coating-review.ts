/** Reviewing a tray: the overlay with its wipe, the tools and the gallery of stones. */

import { Desk } from "../lib/coating/desk";
import { Gestures } from "../lib/coating/gestures";
import type { Colours, Overlay } from "../lib/coating/overlay";
import { isRetraining } from "../lib/coating/panels";
import { type Review, type Roles, rolesOf } from "../lib/coating/review";
import { Stage, type Stroke } from "../lib/coating/stage";
import { coalesced } from "../lib/coalesce";

type Film = [number, string, string];

const [BARE, THICK] = [1, 4];
const PEN = "Space puts the pen down and lifts it.";
const KEYS = "Keys: arrows move, with Shift in long steps; + and − zoom.";
/** For each tool: what to do, and then what only a keyboard and a mouse add. */
const HINTS: Record<string, [string, string]> = {
  select: ["Choose a stone on the photo.", "Space does too, and Shift adds another. Ctrl and the wheel zoom, and dragging pans."],
  split: ["Draw a line right across the stones to part.", PEN],
  outline: ["Choose its main surface, then draw round a stone that was missed. Brush the rest.", PEN],
  brush: ["Paint on the stones. The brush keeps to their outlines.", PEN],
};

export default async function coatingReview(root: HTMLElement): Promise<() => void> {
  const [role, films] = [rolesOf(root), JSON.parse(root.dataset.films!) as Film[]];
  const stage = new Stage(role("canvas"));
  const desk = new Desk(root.dataset.address!, role, stage, coloursOf(root, films), (review, overlay) =>
    showLegend(root, films, review, overlay),
  );
  wireView(role, stage, desk);
  wireTools(root, role, stage, desk, films);
  wireStones(role, stage, desk);
  const listening = new AbortController();
  listen(root, role, desk, listening.signal);
  await desk.refresh();
  return () => listening.abort();
}

function coloursOf(root: HTMLElement, films: Film[]): Colours {
  for (const [film, , colour] of films) {
    for (const swatch of root.querySelectorAll<HTMLElement>(`[data-film="${film}"] .swatch`)) swatch.style.background = colour;
  }
  return new Map(films.map(([film, , colour]) => [film, [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16))]));
}

/** Where the photos cannot show thickness, all that is coated has the class of thick film. */
function showLegend(root: HTMLElement, films: Film[], review: Review, overlay: Overlay): void {
  const isPainted = review.corrections.some((each) => ["brush", "outline"].includes(each.kind));
  for (const [film, name] of films) {
    const isPlain = film === BARE || film === THICK;
    const entry = root.querySelector<HTMLElement>(`li[data-film="${film}"]`)!;
    entry.hidden = !(review.shows_thickness || isPlain || (isPainted && overlay.films.has(film)));
    if (film === THICK) entry.lastElementChild!.textContent = review.shows_thickness ? name : "Coated";
  }
  root.querySelector<HTMLElement>("[data-role=split]")?.toggleAttribute("hidden", review.is_loose);
}

function wireView(role: Roles, stage: Stage, desk: Desk): void {
  const wipe = role<HTMLInputElement>("wipe");
  const showWipe = () => {
    stage.wipe = wipe.valueAsNumber / 100;
    stage.draw();
  };
  wipe.addEventListener("input", showWipe);
  showWipe();
  for (const [name, factor] of [["zoom-in", 1.5], ["zoom-out", 1 / 1.5], ["fit", 0]] as const) {
    role(name).addEventListener("click", () => stage.zoomBy(factor));
  }
  role("layer").addEventListener("change", () => desk.showLayer());
}

function wireTools(root: HTMLElement, role: Roles, stage: Stage, desk: Desk, films: Film[]): void {
  const checked = (name: string) => root.querySelector<HTMLInputElement>(`[name=${name}]:checked`)?.value;
  const tool = () => checked("tool") ?? "select";
  const showTool = () => {
    role("brushes").hidden = !["brush", "outline"].includes(tool());
    role("eraser").hidden = role("sizing").hidden = tool() === "outline";
    if (tool() === "outline" && checked("film") === "0") root.querySelector<HTMLInputElement>(`[name=film][value="${THICK}"]`)!.click();
    role("hint").textContent = matchMedia("(pointer: coarse)").matches ? HINTS[tool()][0] : [...HINTS[tool()], KEYS].join(" ");
    stage.canvas.dataset.tool = tool();
  };
  const pen = () => {
    if (tool() !== "brush") return tool() === "select" ? undefined : { radius: 0, colour: "#ffc933" };
    const colour = films.find(([film]) => String(film) === checked("film"))?.[2] ?? "#ffffff";
    return { radius: role<HTMLInputElement>("size").valueAsNumber / 1000 / stage.zoom, colour };
  };
  const onStroke = async (stroke: Stroke) => {
    const points = stroke.points.map((point) => point.map((share) => Number(share.toFixed(5))));
    const brush = { kind: "brush", film: Number(checked("film")), radius: stroke.radius, points };
    if (stroke.radius) await desk.send("corrections", brush);
    else if (tool() === "outline" && points.length > 2) await desk.send("corrections", { kind: "outline", film: brush.film, points });
    else if (tool() === "split" && points.length > 1) await desk.send("corrections", { kind: "split", points });
    stage.strokes.delete(stroke);
    stage.draw();
  };
  const onWipe = (share: number) => {
    Object.assign(role("wipe"), { valueAsNumber: 100 * share }).dispatchEvent(new Event("input"));
  };
  new Gestures(stage, { pen, onStroke, onWipe, onPick: (point, isAdding) => desk.pick(point, isAdding) });
  root.addEventListener("change", showTool);
  showTool();
  for (const name of ["undo", "redo", "retrain", "adopt"]) role(name).addEventListener("click", () => desk.send(name));
  role("confirm").addEventListener("click", () => desk.send("confirm", { stamp: desk.review!.stamp }));
}

function wireStones(role: Roles, stage: Stage, desk: Desk): void {
  const correct = (act: object) => desk.send("corrections", act);
  role("gallery").addEventListener("click", (event) => {
    const id = Number((event.target as Element).closest("button")?.dataset.stone);
    const stone = desk.review!.stones.find((each) => each.id === id);
    if (!stone) return;
    desk.pick(stone.point, event.shiftKey);
    stage.reveal(stone.point);
    role("chosen").scrollIntoView({ block: "nearest" });
  });
  role("order").addEventListener("change", () => desk.showStones());
  role("deselect").addEventListener("click", () => desk.unpick());
  role("merge").addEventListener("click", () => desk.merge());
  role("exclude").addEventListener("click", () => {
    const counted = desk.chosen.filter((each) => !each.excluded);
    for (const { point } of counted.length ? counted : desk.chosen) correct({ kind: counted.length ? "exclude" : "include", point });
  });
  role("override").addEventListener("submit", (event) => {
    event.preventDefault();
    const said = new FormData(event.target as HTMLFormElement);
    for (const { point } of desk.chosen) correct({ kind: "grade", point, grade: Number(said.get("grade")), reason: said.get("reason") });
  });
}

function listen(root: HTMLElement, role: Roles, desk: Desk, signal: AbortSignal): void {
  const refresh = coalesced(() => desk.refresh());
  const on = (topic: string, isMine: (event: CustomEvent) => boolean) =>
    document.body.addEventListener(topic, (event) => isMine(event as CustomEvent) && refresh(), { signal });
  on("live:coating", (event) => String(event.detail.tray) === root.dataset.tray);
  on("live:job", () => isRetraining(desk.review));
  on("live:resync", () => true);
  const undoByKey = (event: KeyboardEvent) => {
    const isTyping = (event.target as Element).matches("textarea, input:not([type=radio], [type=range])");
    if (isTyping || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
    event.preventDefault();
    // Not by the button, which is still disabled while a first correction is on its way.
    if (role("undo").isConnected) void desk.send(event.shiftKey ? "redo" : "undo");
  };
  document.addEventListener("keydown", undoByKey, { signal });
}
