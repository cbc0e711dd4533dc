// The past of the cluster, or of one node.

import type { History, Site } from "../api";
import { useLive } from "../net/poll";
import { type Route, spanIn, withQuery } from "../route";
import { DAY_S, HOUR_S } from "../words/times";
import { Spans } from "./choices";
import { Awaited, Card, Empty, Gaps } from "./page";
import { hasValues, type Period, Plot } from "./plot";
import { COUNT, MEMORY, RATE, type Series, type Unit } from "./plot-options";

const SPANS_S = [HOUR_S, 6 * HOUR_S, DAY_S, 7 * DAY_S, 30 * DAY_S, 365 * DAY_S];

export const historySpan = (route: Route) => spanIn(route, SPANS_S, DAY_S);

type Values = (number | null)[];

const anyAboveZero = (values: Values) => values.some(Boolean);

function allocation(total: Values, allocated: Values, measured: Values, label = "In use"): Series[] {
  return [
    { label: "Total", values: total, colour: "faint", look: "dashed" },
    { label: "Allocated", values: allocated, colour: "running", look: "area" },
    { label, values: measured, colour: "done", look: "line" },
  ];
}

function plotsOf(history: History, isNode: boolean): [string, Unit, Series[]][] {
  const load: Series[] = isNode ? [{ label: "Load", values: history.load, colour: "reserved", look: "dotted" }] : [];
  const jobs: Series[] = [
    { label: "Running", values: history.running_jobs, colour: "running", look: "area" },
    { label: "Waiting", values: isNode ? [] : history.pending_jobs, colour: "waiting", look: "line" },
  ];
  const network: Series[] = [
    { label: "Received", values: history.received_bytes_per_s, colour: "running", look: "area" },
    { label: "Sent", values: history.sent_bytes_per_s, colour: "reserved", look: "line" },
  ];
  const power: Series[] = [
    { label: "Up", values: history.nodes_up, colour: "done", look: "area" },
    { label: "Powered off", values: history.nodes_off, colour: "faint", look: "dashed" },
    { label: "Out of service", values: history.nodes_out, colour: "failed", look: "line" },
  ];
  const hasGpus = anyAboveZero(history.gpus);
  const wasEverAway = anyAboveZero(history.nodes_off) || anyAboveZero(history.nodes_out);
  return [
    ["CPUs", COUNT, [...allocation(history.cpus, history.allocated_cpus, history.busy_cpus), ...load]],
    [
      "Memory",
      MEMORY,
      allocation(history.memory_mib, history.allocated_memory_mib, history.available_memory_mib, "Available"),
    ],
    ["GPUs", COUNT, hasGpus ? allocation(history.gpus, history.allocated_gpus, history.busy_gpus) : []],
    ["Jobs", COUNT, jobs],
    ["Network", RATE, network],
    [isNode ? "Power and service" : "Nodes", COUNT, wasEverAway ? power : []],
  ];
}

export function HistoryCard(props: { site: Site; route: Route; node?: string; shaded?: Period | null }) {
  const { site, route, node } = props;
  const span_s = historySpan(route);
  // A plot gains a point only once in some hundredths of its span.
  const every_s = Math.max(site.refresh_s, Math.min(60, span_s / 720));
  const { value: history, refusal } = useLive<History>(withQuery("history", { span_s, node }), every_s);
  return (
    <Card id="history" title="Use over time" side={<Spans route={route} spans_s={SPANS_S} chosen_s={span_s} />}>
      {!history ? (
        <Awaited refusal={refusal} />
      ) : hasValues(history.cpus) ? (
        <div class="plots">
          {plotsOf(history, node !== undefined).map(([title, unit, series]) => (
            <Plot key={title} title={title} unit={unit} times={history.times} series={series} shaded={props.shaded} />
          ))}
        </div>
      ) : (
        <Empty>Nothing is recorded for this span yet.</Empty>
      )}
      <Gaps gaps={history?.gaps} />
    </Card>
  );
}
