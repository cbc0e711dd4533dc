// One node: its state, its past, and the jobs that ran there.

import { useState } from "preact/hooks";
import type { JobLine, Node } from "../api";
import { useLive } from "../net/poll";
import { HistoryCard, historySpan } from "../parts/history";
import * as columns from "../parts/job-columns";
import { AllocationTiles, Tile } from "../parts/marks";
import { Card, Empty, Facts, Lead, Page, type PageProps, useTitle } from "../parts/page";
import type { Period } from "../parts/plot";
import { Table } from "../parts/table";
import { planLink, withQuery } from "../route";
import { count, memory, number, resources, shareOf } from "../words/amounts";
import { elapsed_s, NODE_STATES, nodeStateText } from "../words/states";
import { duration, moment } from "../words/times";

function answer({ state, allocated, total }: Node): string {
  if (allocated.cpus === 0) return `It is ${NODE_STATES[state]}, and runs no job.`;
  return `It is ${nodeStateText(state, allocated.cpus)}: jobs have ${number(allocated.cpus)} of its ${count(total.cpus, "CPU")}.`;
}

function NodeFacts({ node }: { node: Node }) {
  const partitions = node.partitions.map((name, place) => [place > 0 && ", ", <a href={planLink(name)}>{name}</a>]);
  const facts = {
    Hardware: resources(node.total),
    Partitions: partitions.length > 0 ? partitions : null,
    Features: node.features.join(", ") || null,
    Switch: node.switch,
    "Memory available": node.available_memory_mib === null ? null : memory(node.available_memory_mib),
  };
  return <Facts facts={facts} />;
}

function periodOf(job: JobLine | null, now: number): Period | null {
  const start_time = job?.start_time ?? null;
  return job && start_time !== null ? { start_time, end_time: start_time + (elapsed_s(job, now) ?? 0) } : null;
}

function NodeView({ site, route, node }: PageProps & { node: Node }) {
  const [pointed, setPointed] = useState<JobLine | null>(null);
  const { load, total, time } = node;
  return (
    <>
      <Lead title={`Node ${node.name}`} more={node.reason && `Reason: ${node.reason}`}>
        {answer(node)}
      </Lead>
      <div class="tiles">
        <AllocationTiles allocated={node.allocated} total={total} />
        {load !== null && (
          <Tile
            name="Load"
            figure={number(load)}
            detail={`on ${count(total.cpus, "CPU")}`}
            share={shareOf(load, total.cpus)}
            kind="done"
          />
        )}
      </div>
      <NodeFacts node={node} />
      <HistoryCard site={site} route={route} node={node.name} shaded={periodOf(pointed, time)} />
      <Card
        id="jobs"
        title="Jobs that ran here"
        side={node.jobs.length > 0 && <span class="faint extra">Point at one to see its time in the plots</span>}
      >
        {node.jobs.length === 0 ? (
          <Empty>No job ran here in the last {duration(historySpan(route))}.</Empty>
        ) : (
          <Table
            label="Jobs that ran here"
            rows={node.jobs}
            keyOf={(job) => `${job.id} ${job.start_time ?? ""}`}
            onPoint={setPointed}
            columns={[
              columns.idColumn(site),
              !site.public && columns.nameColumn,
              !site.public && columns.userColumn,
              columns.stateColumn,
              columns.requestColumn,
              {
                title: "Started",
                style: "extra",
                cell: (job) => job.start_time !== null && moment(job.start_time, time),
              },
              columns.timeColumn(time),
              columns.usedColumn("cpu", "CPU used"),
            ]}
          />
        )}
      </Card>
    </>
  );
}

export function NodePage({ site, route, name }: PageProps & { name: string }) {
  useTitle(`Node ${name} – ${site.name}`);
  const path = withQuery(`nodes/${encodeURIComponent(name)}`, { span_s: historySpan(route) });
  return (
    <Page title={`Node ${name}`} live={useLive<Node>(path, site.refresh_s)}>
      {(node) => <NodeView site={site} route={route} node={node} />}
    </Page>
  );
}
