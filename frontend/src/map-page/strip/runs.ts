/** Which of a series' values are joined by a line. */

import type { Series } from "../data";
import { eachWithin, type Frame, isMark } from "./tracks";

const GAP_PX = 2;
const ROUNDING_M = 0.01;

/** The indexes of each unbroken stretch in view. A gap stays a gap, and two passes stay two lines. */
export function runsOf(frame: Frame, series: Series, keeps = (_index: number) => true): number[][] {
  const reaches = (run: number[], index: number) => frame.x(series.from_m[index]) - frame.x(series.to_m[run.at(-1)!]) < GAP_PX;
  const runs: number[][] = [];
  const latest = new Map<number | null, number[]>();
  eachWithin(series, frame.span, (index) => {
    if (!keeps(index) || isMark(frame, { series, index })) return;
    const run = latest.get(series.test[index]);
    if (run && reaches(run, index)) return void run.push(index);
    runs.push([index]);
    latest.set(series.test[index], runs.at(-1)!);
  });
  return chained(runs, (run, index) => reaches(run, index) && series.to_m[run.at(-1)!] <= series.from_m[index] + ROUNDING_M);
}

/** A test that begins where another ends carries its line on. */
function chained(runs: number[][], leadsTo: (run: number[], index: number) => boolean): number[][] {
  const chains: number[][] = [];
  for (const run of runs) {
    const chain = chains.findLast((each) => leadsTo(each, run[0]));
    if (chain) chain.push(...run);
    else chains.push(run);
  }
  return chains;
}
