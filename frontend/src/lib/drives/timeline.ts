/** The plot along the drive, and what a pointer or a key does on it. */

import { type Desk, middleS, type Span } from "./desk";
import { clock } from "../numbers";
import { placeOf } from "./looks";
import { heightOf, LEFT_PX, Painter, type Row, rowsOf } from "./painting";

const [DRAG_PX, SHORTEST_VIEW_S] = [5, 5];

export class Timeline {
  private view: Span;
  private readonly rows: Row[];
  /** All but the cursor, which moves too often for an hour's lines to be drawn each time. */
  private readonly backdrop = document.createElement("canvas");
  private readonly scalogram = new Image();

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly desk: Desk,
    scalogramAddress: string,
    private readonly can: { label: boolean; slide: boolean },
  ) {
    this.view = [0, desk.trace.duration_s];
    this.rows = rowsOf(desk);
    canvas.style.height = `${heightOf(this.rows)}px`;
    this.scalogram.onload = () => this.paint();
    this.scalogram.src = scalogramAddress;
    desk.watch(["labels", "offset"], () => this.paint());
    desk.watch(["cursor", "choice"], () => this.followCursor());
    new ResizeObserver(() => this.paint()).observe(canvas);
    canvas.addEventListener("pointerdown", (event) => event.button === 0 && this.press(event));
    canvas.addEventListener("pointermove", (event) => (canvas.style.cursor = this.slides(event) ? "ew-resize" : ""));
    canvas.addEventListener("keydown", (event) => this.key(event));
  }

  zoom(factor: number): void {
    this.centre(Math.max((this.view[1] - this.view[0]) / factor, SHORTEST_VIEW_S));
  }

  private centre(wantedS: number): void {
    const { cursorS, trace } = this.desk;
    const lengthS = Math.min(wantedS, trace.duration_s);
    const fromS = Math.min(Math.max(cursorS - lengthS / 2, 0), trace.duration_s - lengthS);
    this.view = [fromS, fromS + lengthS];
    this.paint();
  }

  private followCursor(): void {
    const { desk, view, canvas } = this;
    canvas.ariaValueNow = desk.cursorS.toFixed(0);
    canvas.ariaValueText = `${clock(desk.cursorS)}, ${placeOf(desk, desk.segment)}, section ${desk.segment.section}`;
    if (desk.cursorS < view[0] || desk.cursorS > view[1]) this.centre(view[1] - view[0]);
    else this.paintCursor();
  }

  private paint(): void {
    this.painterOn(this.backdrop).paintRows(this.scalogram);
    this.paintCursor();
  }

  private paintCursor(): void {
    const { canvas, backdrop } = this;
    const painter = this.painterOn(canvas);
    if (backdrop.width) canvas.getContext("2d")!.drawImage(backdrop, 0, 0, canvas.clientWidth, canvas.clientHeight);
    painter.paintCursor();
  }

  private painterOn(target: HTMLCanvasElement): Painter {
    const { clientWidth, clientHeight } = this.canvas;
    [target.width, target.height] = [clientWidth * devicePixelRatio, clientHeight * devicePixelRatio];
    const pen = target.getContext("2d")!;
    pen.scale(devicePixelRatio, devicePixelRatio);
    return new Painter(pen, this.desk, this.view, clientWidth, this.rows);
  }

  private timeAt({ clientX }: PointerEvent): number {
    const { left, width } = this.canvas.getBoundingClientRect();
    return this.view[0] + ((clientX - left - LEFT_PX) / (width - LEFT_PX)) * (this.view[1] - this.view[0]);
  }

  private slides({ offsetY }: PointerEvent): boolean {
    return this.can.slide && this.rows.some(({ name, top, height }) => name === "Speed" && offsetY >= top && offsetY <= top + height);
  }

  private press(down: PointerEvent): void {
    const { canvas, desk } = this;
    const [fromS, slideS, isSliding, ending] = [this.timeAt(down), desk.slideS, this.slides(down), new AbortController()];
    const { signal } = ending;
    let isDrag = false;
    const move = (event: PointerEvent) => {
      if (!(isDrag ||= Math.abs(event.clientX - down.clientX) > DRAG_PX)) return;
      if (isSliding) {
        desk.slideS = slideS - (this.timeAt(event) - fromS);
        desk.tell("offset");
      } else if (this.can.label) desk.chooseStretch(fromS, this.timeAt(event));
      else desk.choose(this.timeAt(event));
    };
    canvas.setPointerCapture(down.pointerId);
    canvas.addEventListener("pointermove", move, { signal });
    canvas.addEventListener("pointerup", () => isDrag || desk.pick(fromS), { signal });
    canvas.addEventListener("lostpointercapture", () => ending.abort(), { signal });
  }

  private key(event: KeyboardEvent): void {
    const { desk } = this;
    const [steps, index] = event.shiftKey
      ? [desk.drive.sections, desk.segment.section - 1]
      : [desk.drive.segments, desk.drive.segments.indexOf(desk.segment)];
    const goTo = (place: number) => steps[place] && desk.choose(middleS(steps[place]));
    const action = {
      ArrowLeft: () => goTo(index - 1),
      ArrowRight: () => goTo(index + 1),
      Home: () => goTo(0),
      End: () => goTo(steps.length - 1),
      Enter: () => desk.pick(desk.cursorS),
      "+": () => this.zoom(2),
      "-": () => this.zoom(0.5),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}
