// What will run when, and what could start now?

import type { Plan } from "../../api";
import { useLive } from "../../net/poll";
import { Choices, Pager, Spans } from "../../parts/choices";
import { Card, Empty, Lead, Page, type PageProps, useTitle } from "../../parts/page";
import { changed, placeIn, type Route, spanIn, withQuery } from "../../route";
import { count, number } from "../../words/amounts";
import { DAY_S, duration, HOUR_S, relative } from "../../words/times";
import { Timeline, TimelineLegend } from "./timeline";

const SPANS_S = [2 * HOUR_S, 8 * HOUR_S, DAY_S, 3 * DAY_S, 7 * DAY_S];
const PAGE_NODES = 64;

type Room = Plan["room"][number];

/** The one in the address, or else the longest of up to an hour that has any CPUs. */
function chosenRoom({ room }: Plan, route: Route): Room | undefined {
  const asked = room.find(({ time_limit_s }) => String(time_limit_s) === route.query.fit);
  return asked ?? room.findLast(({ time_limit_s, cpus }) => time_limit_s <= HOUR_S && cpus > 0) ?? room[0];
}

function answer(plan: Plan, room: Room | undefined): string {
  if (!room) return `No job can start now in partition ${plan.partition}.`;
  const job = `job of ${duration(room.time_limit_s)}`;
  if (room.cpus === 0) return `No ${job} can start now in partition ${plan.partition}.`;
  return `A ${job} can start now on up to ${count(room.cpus, "CPU")} of partition ${plan.partition}.`;
}

function more({ free, time }: Plan, room: Room | undefined): string | null {
  if (room?.whole_nodes) return `${count(room.whole_nodes, "whole node is", "whole nodes are")} free for that long.`;
  if (room?.cpus) return `At most ${count(room.most_cpus_on_a_node, "of them is", "of them are")} on one node.`;
  const next = free.times.find((_, place) => (free.cpus[place] ?? 0) > (free.cpus[0] ?? 0));
  return next === undefined ? null : `More CPUs come free ${relative(next, time)}, or sooner if a job ends early.`;
}

function Rooms(props: { plan: Plan; route: Route; chosen: Room | undefined; span_s: number }) {
  // The timeline must reach past the room that it marks.
  const spanFor = (fit_s: number) => SPANS_S.find((span_s) => span_s >= props.span_s && span_s > fit_s) ?? 7 * DAY_S;
  return (
    <nav class="tiles rooms" aria-label="Room for a job, by its time limit">
      {props.plan.room.map((room) => (
        <a
          key={room.time_limit_s}
          class="tile card"
          href={changed(props.route, { fit: room.time_limit_s, span: spanFor(room.time_limit_s) })}
          aria-current={room === props.chosen ? "true" : undefined}
        >
          <h2>Free for {duration(room.time_limit_s)}</h2>
          <p>
            <strong>{number(room.cpus)}</strong> {room.cpus === 1 ? "CPU" : "CPUs"}
          </p>
          <p>
            {room.whole_nodes > 0 || room.cpus === 0
              ? count(room.whole_nodes, "whole node")
              : `up to ${room.most_cpus_on_a_node} on a node`}
          </p>
        </a>
      ))}
    </nav>
  );
}

function PlanView({ site, route, plan, span_s }: PageProps & { plan: Plan; span_s: number }) {
  const room = chosenRoom(plan, route);
  const fit_s = room && room.cpus > 0 && room.time_limit_s <= span_s ? room.time_limit_s : null;
  const partitions = plan.partitions.map((partition) => ({
    text: partition,
    href: changed(route, { partition, from: null }),
    chosen: partition === plan.partition,
  }));
  const shown = plan.rows.length;
  return (
    <>
      <Lead
        title="Plan"
        more={more(plan, room)}
        side={partitions.length > 1 && <Choices label="Partition" choices={partitions} />}
      >
        {answer(plan, room)}
      </Lead>
      <Rooms plan={plan} route={route} chosen={room} span_s={span_s} />
      <Card id="timeline" title="Timeline" side={<Spans route={route} spans_s={SPANS_S} chosen_s={span_s} />}>
        <TimelineLegend plan={plan} fit_s={fit_s} />
        {shown > 0 ? (
          <Timeline site={site} plan={plan} span_s={span_s} fit_s={fit_s} />
        ) : (
          <Empty>There are no nodes here.</Empty>
        )}
        <Pager
          route={route}
          from={plan.from}
          shown={shown}
          page={PAGE_NODES}
          more={plan.from + shown < plan.node_count}
          of={count(plan.node_count, "node")}
        />
        <p class="note">
          A job is as tall as its share of the node's CPUs, and as long as its time limit. More memory, GPUs and your
          own limits can still make a job wait: <code>allot check</code> says when a script would start.
        </p>
      </Card>
    </>
  );
}

export function PlanPage({ site, route }: PageProps) {
  useTitle(`Plan – ${site.name}`);
  const span_s = spanIn(route, SPANS_S, 8 * HOUR_S);
  const path = withQuery("plan", { partition: route.query.partition, span_s, from: placeIn(route) });
  return (
    <Page title="Plan" live={useLive<Plan>(path, site.refresh_s)}>
      {(plan) => <PlanView site={site} route={route} plan={plan} span_s={span_s} />}
    </Page>
  );
}
