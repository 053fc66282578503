import { getJson } from "../lib/api";
import { element } from "../lib/dom";
import { type Along, alongAxis, drawing, plotIn, steps, titled } from "../lib/evidence/along";
import { axis, draw, SERIES_COLOURS } from "../lib/plot";

/** A survey's sections against chainage, one quantity at a time. */
export default function sectionPlot(root: HTMLElement): Promise<() => void> {
  return drawing(root, "2d", async () => {
    const along = await getJson<Along>(root.dataset.along!);
    const choice = root.querySelector<HTMLSelectElement>("[data-quantity]")!;
    choice.append(...along.series.map((series) => element("option", {}, series.label)));
    choice.hidden = along.series.length < 2;
    const show = () => {
      const series = along.series[choice.selectedIndex];
      return draw(plotIn(root, "sections"), [steps(along.axis, series, SERIES_COLOURS[0])], {
        xaxis: alongAxis(along.axis),
        yaxis: axis(titled(series.label, series.unit)),
      });
    };
    choice.addEventListener("change", show);
    await show();
  });
}
