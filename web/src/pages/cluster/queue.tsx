// What waits and why, and what has just started.

import type { Cluster, JobLine } from "../../api";
import { Choices } from "../../parts/choices";
import * as columns from "../../parts/job-columns";
import { Card, Empty, type PageProps } from "../../parts/page";
import { type Column, Table } from "../../parts/table";
import { changed } from "../../route";
import { number } from "../../words/amounts";
import { reasonText } from "../../words/states";
import { relative } from "../../words/times";

function Reasons({ reasons }: Pick<Cluster, "reasons">) {
  return (
    <ul class="reasons">
      {reasons.map(({ reason, jobs }) => (
        <li key={reason}>
          <strong>{number(jobs)}</strong> {reasonText(reason)} <code>{reason}</code>
        </li>
      ))}
    </ul>
  );
}

const reasonColumn: Column<JobLine> = { title: "Reason", style: "extra", cell: (job) => job.reason };
const nodesColumn: Column<JobLine> = { title: "Nodes", style: "extra text", cell: (job) => job.node_list };

const forecastColumn = (now: number): Column<JobLine> => ({
  title: "Likely start",
  cell: (job) =>
    job.start_time === null ? <span class="faint">unknown</span> : relative(Math.max(job.start_time, now), now),
});

export function Queue({ site, route, cluster }: PageProps & { cluster: Cluster }) {
  const usual = cluster.pending_jobs > 0 || cluster.running_jobs === 0 ? "waiting" : "running";
  const showsWaiting = (route.query.queue ?? usual) === "waiting";
  const jobs = showsWaiting ? cluster.waiting : cluster.running;
  const choices = [
    {
      text: `${number(cluster.pending_jobs)} waiting`,
      href: changed(route, { queue: "waiting" }),
      chosen: showsWaiting,
    },
    {
      text: `${number(cluster.running_jobs)} running`,
      href: changed(route, { queue: "running" }),
      chosen: !showsWaiting,
    },
  ];
  return (
    <Card id="queue" title="Queue" side={<Choices label="Jobs to list" choices={choices} />}>
      {showsWaiting && cluster.reasons.length > 0 && <Reasons reasons={cluster.reasons} />}
      {jobs.length === 0 ? (
        <Empty>{showsWaiting ? "No job is waiting." : "No job is running."}</Empty>
      ) : (
        <Table
          label={showsWaiting ? "The jobs that start next" : "The jobs that started last"}
          rows={jobs}
          keyOf={(job) => job.link}
          columns={[
            columns.idColumn(site),
            !site.public && columns.nameColumn,
            !site.public && columns.userColumn,
            columns.partitionColumn,
            columns.requestColumn,
            columns.timeColumn(cluster.time),
            showsWaiting ? reasonColumn : nodesColumn,
            showsWaiting && forecastColumn(cluster.time),
          ]}
        />
      )}
      {jobs.length >= 50 && (
        <p class="note">
          These are the {jobs.length} that {showsWaiting ? "start next" : "started last"}. <code>squeue</code> lists
          all.
        </p>
      )}
    </Card>
  );
}
