// Values over time. The legend has the latest ones, or those at the pointer. The arrow keys move the pointer.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { extent } from "../words/amounts";
import { day, exactClock, HOUR_S, moment } from "../words/times";
import { type Figure, plotOptions, type Series } from "./plot-options";

export interface Period {
  start_time: number;
  end_time: number;
}

interface Props extends Figure {
  title: string;
  /** In place of the time in the caption, while the pointer is elsewhere. */
  note?: string;
  shaded?: Period | null;
}

const dataOf = ({ times, series }: Figure): uPlot.AlignedData => [times, ...series.map(({ values }) => values)];

export const hasValues = (values: (number | null)[]) => values.some((value) => value !== null);

function keepFitting(plot: uPlot, host: HTMLElement): () => void {
  const resizing = new ResizeObserver(() => {
    if (host.clientWidth !== plot.width) plot.setSize({ width: host.clientWidth, height: plot.height });
  });
  const darkness = matchMedia("(prefers-color-scheme: dark)");
  const recolour = () => plot.redraw();
  resizing.observe(host);
  darkness.addEventListener("change", recolour);
  return () => {
    resizing.disconnect();
    darkness.removeEventListener("change", recolour);
    plot.destroy();
  };
}

function shade(plot: uPlot, period: Period | null | undefined) {
  const { min = 0, max = 0 } = plot.scales.x ?? {};
  const share = (time: number) => (time - min) / (max - min);
  plot.under.style.setProperty("--from", period ? extent(share(period.start_time)) : "0%");
  plot.under.style.setProperty("--to", period ? extent(share(period.end_time)) : "0%");
}

function timeText({ times, series }: Figure, time: number): string {
  if (series.some(({ look }) => look === "bars")) return day(time);
  return (times.at(-1) ?? 0) - (times[0] ?? 0) < HOUR_S ? exactClock(time) : moment(time, Date.now() / 1000);
}

function Legend({ figure, place }: { figure: Figure; place: number | null }) {
  const valueOf = ({ values }: Series) => (place === null ? values.findLast((value) => value !== null) : values[place]);
  return (
    <ul class="legend">
      {figure.series.map((series) => {
        const value = valueOf(series);
        return (
          <li key={series.label}>
            <span class={`stroke ${series.look}`} style={{ color: `var(--${series.colour})` }} />
            {series.label} <strong>{typeof value === "number" ? figure.unit.words(value) : "–"}</strong>
          </li>
        );
      })}
    </ul>
  );
}

/** Leaves out the series that have no value, and draws nothing if none has. */
export function Plot(props: Props) {
  const series = props.series.filter(({ values }) => hasValues(values));
  const labels = series.map(({ label }) => label).join();
  return series.length === 0 ? null : <Drawn key={labels} {...props} series={series} />;
}

function Drawn(props: Props) {
  const host = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const latest = useRef(props);
  const [place, setPlace] = useState<number | null>(null);
  latest.current = props;

  useLayoutEffect(() => {
    if (!host.current) return;
    const options = plotOptions(() => latest.current, host.current.clientWidth, setPlace);
    plot.current = new uPlot(options, dataOf(props), host.current);
    return keepFitting(plot.current, host.current);
  }, []);
  useLayoutEffect(() => plot.current?.setData(dataOf(props)), [props.times]);
  useLayoutEffect(() => {
    if (plot.current) shade(plot.current, props.shaded);
  }, [props.shaded]);

  const step = (event: KeyboardEvent) => {
    const last = props.times.length - 1;
    const steps: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, Home: -last, End: last };
    const by = steps[event.key];
    if (by === undefined || event.altKey || !plot.current) return;
    event.preventDefault();
    const next = Math.min(last, Math.max(0, (place ?? last) + by));
    plot.current.setCursor({ left: plot.current.valToPos(props.times[next] ?? 0, "x"), top: 0 });
    setPlace(next);
  };
  const time = place === null ? undefined : props.times[place];
  return (
    <figure class="plot" tabIndex={0} onKeyDown={step} onBlur={() => plot.current?.setCursor({ left: -10, top: -10 })}>
      <figcaption>
        <h3>
          {props.title} <span class="faint">{time === undefined ? props.note : timeText(props, time)}</span>
        </h3>
        <Legend figure={props} place={place} />
      </figcaption>
      <div ref={host} class="canvas" />
    </figure>
  );
}
