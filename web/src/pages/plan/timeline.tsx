// The coming hours of each node.

import type { Closure, Plan, Site, Stay } from "../../api";
import { ArrowKeys } from "../../parts/arrow-keys";
import { jobLink, nodeLink } from "../../route";
import { count, extent, number } from "../../words/amounts";
import { isOutOfService, NODE_STATES } from "../../words/states";
import { DAY_S, duration, HOUR_S, MINUTE_S, moment, tickLabel } from "../../words/times";
import { type Band, place, type Placed, placeRoom, type Row } from "./layout";

const TICK_STEPS_S = [15 * MINUTE_S, 30 * MINUTE_S, HOUR_S, 3 * HOUR_S, 12 * HOUR_S, DAY_S];
const MOST_TICKS = 8;
const LABEL_HEIGHT_PX = 13;

const CLOSURES: Record<Closure["kind"], string> = {
  reservation: "Reservation",
  maintenance: "Maintenance",
  owners: "Owners' hours",
};

interface View {
  site: Site;
  now: number;
  span_s: number;
  /** The time limit whose room is marked. */
  fit_s: number | null;
  row_px: number;
}

const shareAt = (time: number | null, { now, span_s }: View) =>
  time === null ? 1 : Math.min(1, Math.max(0, (time - now) / span_s));

function across(start_time: number, end_time: number | null, view: View) {
  const left = shareAt(start_time, view);
  return { left: extent(left), width: extent(shareAt(end_time, view) - left) };
}

const upwards = (band: Band, row: Row) => ({
  bottom: extent(band.first / row.cpus),
  height: extent(band.cpus / row.cpus),
});

function periodText({ start_time, end_time }: Stay | Closure, now: number): string {
  const start = moment(start_time, now);
  return end_time === null ? `from ${start}, with no end` : `${start} to ${moment(end_time, now)}`;
}

/** Round times of the local day. */
function ticks({ now, span_s }: View): { time: number; label: string }[] {
  const step_s = TICK_STEPS_S.find((step) => span_s / step <= MOST_TICKS) ?? DAY_S;
  const found = [];
  for (let place = 0; ; place++) {
    const time = new Date(now * 1000).setHours(0, 0, place * step_s, 0) / 1000;
    if (time > now + span_s * 0.95) return found;
    if (time > now + span_s * 0.06) found.push({ time, label: tickLabel(time, step_s) });
  }
}

function StayBlocks({ placed: { stay, bands }, row, view }: { placed: Placed; row: Row; view: View }) {
  const who = stay.mine ? "yours" : stay.user;
  const label = [
    [`Job ${stay.link}`, stay.name, who && `(${who})`].filter(Boolean).join(" "),
    `${stay.planned ? "planned" : "running"} on ${count(stay.cpus, "CPU")} of ${row.node}`,
    periodText(stay, view.now),
  ].join("\n");
  return bands.map((band, place) => {
    const height_px = (band.cpus / row.cpus) * view.row_px;
    const looks = [stay.planned ? "planned" : "started", stay.mine && "mine", height_px < 3 && "thin"];
    return (
      <a
        class={`stay tip ${looks.filter(Boolean).join(" ")}`}
        {...(view.site.public ? { role: "img" } : { href: jobLink(stay.link) })}
        tabIndex={-1}
        aria-label={label}
        style={{ ...across(stay.start_time, stay.end_time, view), ...upwards(band, row) }}
      >
        {place === 0 && height_px >= LABEL_HEIGHT_PX && <span>{stay.name}</span>}
      </a>
    );
  });
}

function ClosureBlock({ closure, view }: { closure: Closure; view: View }) {
  const title = CLOSURES[closure.kind] + (closure.name === null || closure.kind === "owners" ? "" : ` ${closure.name}`);
  return (
    <span
      class={`closure tip ${closure.kind}`}
      role="img"
      tabIndex={-1}
      aria-label={`${title}\n${periodText(closure, view.now)}`}
      style={across(closure.start_time, closure.end_time, view)}
    >
      <span>{title}</span>
    </span>
  );
}

function NodeRow({ row, room_cpus, view }: { row: Row; room_cpus: number; view: View }) {
  const { now, fit_s } = view;
  const placed = place(row, now);
  const room = fit_s === null ? [] : placeRoom(row, placed, room_cpus, now + fit_s);
  return (
    <div class="row">
      <a
        class="label tip"
        href={nodeLink(row.node)}
        tabIndex={-1}
        aria-label={`${row.node}\n${NODE_STATES[row.state]}, ${count(row.cpus, "CPU")}`}
      >
        {row.node}
      </a>
      <div class={isOutOfService(row.state) ? "track out" : "track"} style={{ height: `${view.row_px}px` }}>
        {isOutOfService(row.state) && <span class="faint">{NODE_STATES[row.state]}</span>}
        {room.map((band) => (
          <span
            key={`room ${band.first}`}
            class="room"
            style={{ ...across(now, now + (fit_s ?? 0), view), ...upwards(band, row) }}
          />
        ))}
        {row.closures.map((closure) => (
          <ClosureBlock key={`${closure.name ?? ""} ${closure.end_time ?? ""}`} closure={closure} view={view} />
        ))}
        {placed.map((each) => (
          <StayBlocks key={each.stay.link} placed={each} row={row} view={view} />
        ))}
      </div>
    </div>
  );
}

function FreeRow({ free, view }: { free: Plan["free"]; view: View }) {
  const most = free.cpus.reduce((a, b) => Math.max(a, b), 0);
  const steps = free.times.map((time, place) => `H${shareAt(time, view)}V${1 - (free.cpus[place] ?? 0) / (most || 1)}`);
  return (
    <div class="row free">
      <span class="label">
        Free CPUs
        <span class="faint">0 to {number(most)}</span>
      </span>
      <svg
        class="track"
        viewBox="0 0 1 1"
        preserveAspectRatio="none"
        role="img"
        aria-label={`${count(free.cpus[0] ?? 0, "CPU is", "CPUs are")} free now`}
      >
        <path d={`M0 1${steps.join("")}H1V1Z`} />
      </svg>
    </div>
  );
}

export function TimelineLegend({ plan, fit_s }: { plan: Plan; fit_s: number | null }) {
  const kinds = new Set(plan.rows.flatMap((row) => row.closures.map((closure) => closure.kind)));
  const hasMine = plan.rows.some((row) => row.stays.some((stay) => stay.mine));
  const entries = [
    ["stay started", "Running"],
    ["stay planned", "Planned"],
    ...(hasMine ? [["stay started mine", "Yours"]] : []),
    ...[...kinds].map((kind) => [`closure ${kind}`, CLOSURES[kind]]),
    ...(fit_s === null ? [] : [["room", `Room for ${duration(fit_s)}`]]),
  ];
  return (
    <ul class="legend">
      {entries.map(([look = "", text]) => (
        <li key={look}>
          <span class={`sample ${look}`} /> {text}
        </li>
      ))}
    </ul>
  );
}

export function Timeline(props: { site: Site; plan: Plan; span_s: number; fit_s: number | null }) {
  const { plan } = props;
  const row_px = plan.rows.length <= 4 ? 64 : plan.rows.length <= 20 ? 32 : 20;
  const roomPlace = plan.room.findIndex((room) => room.time_limit_s === props.fit_s);
  const view: View = { ...props, now: plan.time, row_px };
  return (
    <ArrowKeys class="timeline" label={`Timeline of ${plan.partition}`}>
      <div class="axis" aria-hidden="true">
        <span class="now">now</span>
        {ticks(view).map(({ time, label }) => (
          <span key={time} style={{ left: extent(shareAt(time, view)) }}>
            <span>{label}</span>
          </span>
        ))}
      </div>
      <FreeRow free={plan.free} view={view} />
      {plan.rows.map((row) => (
        <NodeRow key={row.node} row={row} room_cpus={row.room_cpus[roomPlace] ?? 0} view={view} />
      ))}
    </ArrowKeys>
  );
}
