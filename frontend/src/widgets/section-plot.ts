import { getJson } from "../lib/api";
import { element } from "../lib/dom";
import { type Along, drawAlong, drawing, plotIn, steps, titled } from "../lib/evidence/along";
import { axis, SERIES_COLOURS } from "../lib/plot";

/** A survey's or a run's values against chainage, one quantity at a time. */
export default function sectionPlot(root: HTMLElement): Promise<() => void> {
  return drawing(root, "2d", async () => {
    const along = await getJson<Along>(root.dataset.along!);
    const choice = root.querySelector<HTMLSelectElement>("[data-quantity]")!;
    for (const { label, wheel_path: path } of along.series) {
      choice.append(element("option", {}, path ? `${label}, ${path.toLowerCase()}` : label));
    }
    choice.hidden = along.series.length < 2;
    const show = () => {
      const series = along.series[choice.selectedIndex];
      const line = steps(along.axis, series, SERIES_COLOURS[0]);
      return drawAlong(plotIn(root, "sections"), along.axis, [line], {
        yaxis: axis(titled(series.label, series.unit)),
      });
    };
    choice.addEventListener("change", show);
    await show();
  });
}
