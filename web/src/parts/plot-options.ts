// How a plot is put to uPlot.

import uPlot from "uplot";
import { memory, number, rate } from "../words/amounts";
import { DAY_S, tickLabel } from "../words/times";

export interface Series {
  label: string;
  values: (number | null)[];
  /** A variable of the style sheet. */
  colour: "running" | "done" | "waiting" | "reserved" | "failed" | "faint";
  /** No two in one plot look the same, so that they differ in more than colour. */
  look: "area" | "line" | "dashed" | "dotted" | "bars";
}

export interface Unit {
  words: (value: number) => string;
  /** The distances between marks that read well. */
  steps: number[];
}

const powers = (base: number, length: number) => Array.from({ length }, (_, power) => base ** power);

export const COUNT: Unit = { words: number, steps: powers(10, 10).flatMap((ten) => [ten, 2 * ten, 5 * ten]) };
export const HOURS: Unit = { words: (hours) => `${number(hours)}\u00a0h`, steps: [0.1, 0.2, 0.5, ...COUNT.steps] };
export const MEMORY: Unit = { words: memory, steps: powers(2, 40) };
export const RATE: Unit = { words: rate, steps: powers(2, 44) };

export interface Figure {
  times: number[];
  series: Series[];
  unit: Unit;
  /** The top of the scale is at least this. */
  least_top?: number;
}

const HEIGHT_PX = 150;
const DASHES: Partial<Record<Series["look"], number[]>> = { dashed: [5, 4], dotted: [1.5, 3] };

// Read at each drawing, since dark mode can begin at any time.
const colour = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** A value with no neighbour has no line, and needs a dot. */
function lonePoints(plot: uPlot, place: number): number[] {
  const values = [...(plot.data[place] ?? [])];
  const has = (index: number) => typeof values[index] === "number";
  return [...values.keys()].filter((index) => has(index) && !has(index - 1) && !has(index + 1));
}

function seriesOptions({ colour: name, look }: Series): uPlot.Series {
  if (look === "bars") {
    return { fill: () => colour(name), width: 0, points: { show: false }, paths: uPlot.paths.bars?.({ size: [0.72] }) };
  }
  return {
    stroke: () => colour(name),
    fill: look === "area" ? () => `${colour(name)}2e` : undefined,
    width: look === "line" ? 2 : 1.25,
    dash: DASHES[look]?.map((length) => length * devicePixelRatio),
    points: { show: true, filter: lonePoints, size: 5, width: 0, fill: () => colour(name) },
  };
}

function timeRange({ times, series }: Figure): [number, number] {
  const margin_s = series.some(({ look }) => look === "bars") ? DAY_S / 2 : times.length < 2 ? 30 : 0;
  return [(times[0] ?? 0) - margin_s, (times.at(-1) ?? 0) + margin_s];
}

/** `figure` gives the latest data. Its series and unit must stay the same. */
export function plotOptions(
  figure: () => Figure,
  width: number,
  onCursor: (place: number | null) => void,
): uPlot.Options {
  const { series, unit } = figure();
  const axis: uPlot.Axis = {
    stroke: () => colour("faint"),
    font: `11px ${getComputedStyle(document.body).fontFamily}`,
    grid: { stroke: () => colour("grid"), width: 1 },
    ticks: { show: false },
    gap: 6,
  };
  return {
    width,
    height: HEIGHT_PX,
    padding: [8, 26, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    scales: {
      x: { range: () => timeRange(figure()) },
      y: { range: (_plot, _least, most) => [0, Math.max(most, figure().least_top ?? 0, unit.steps[0] ?? 1) * 1.06] },
    },
    axes: [
      {
        ...axis,
        size: 24,
        space: 72,
        grid: { show: false },
        values: (_plot, times, _axis, _space, step_s) => times.map((time) => tickLabel(time, step_s)),
      },
      {
        ...axis,
        size: unit === COUNT ? 52 : 66,
        space: 26,
        incrs: unit.steps,
        values: (_plot, values) => values.map(unit.words),
      },
    ],
    series: [{}, ...series.map(seriesOptions)],
    hooks: { setCursor: [(plot) => onCursor(plot.cursor.idx ?? null)] },
  };
}
