// The columns that tables of jobs choose from.

import type { JobGroup, JobLine, Site } from "../api";
import { jobLink } from "../route";
import { count, resources } from "../words/amounts";
import { elapsed_s, isHeld, phaseOf, stateName } from "../words/states";
import { duration, relative } from "../words/times";
import { Badge, type Resource, TaskBar, taskCounts, Used } from "./marks";
import type { Column } from "./table";

type JobColumn = Column<JobLine>;

export function StateBadge({ job }: { job: JobLine }) {
  return <Badge phase={phaseOf(job.state)} text={isHeld(job) ? "Held" : stateName(job.state)} />;
}

export function request(job: JobLine): string {
  return (job.nodes > 1 ? `${count(job.nodes, "node")}, ` : "") + resources(job.asked);
}

export const idColumn = (site: Site): JobColumn => ({
  title: "Job",
  style: "id",
  cell: (job) => (site.public ? job.id : <a href={jobLink(job.link)}>{job.id}</a>),
});

export const nameColumn: JobColumn = {
  title: "Name",
  style: "text",
  cell: (job) => <bdi class="name">{job.name}</bdi>,
};

export const userColumn: JobColumn = { title: "User", style: "extra", cell: (job) => job.user };
export const partitionColumn: JobColumn = { title: "Partition", style: "extra", cell: (job) => job.partition };
export const requestColumn: JobColumn = { title: "Request", style: "extra", cell: request };
export const stateColumn: JobColumn = { title: "State", cell: (job) => <StateBadge job={job} /> };

export const groupStateColumn: Column<JobGroup> = {
  title: "State",
  style: "text",
  cell: (job) =>
    job.tasks ? (
      <span class="tasks">
        <TaskBar tasks={job.tasks} />
        {taskCounts(job.tasks)}
      </span>
    ) : (
      <>
        <StateBadge job={job} /> {!isHeld(job) && <span class="faint extra">{job.reason}</span>}
      </>
    ),
};

export const timeColumn = (now: number): JobColumn => ({
  title: "Time",
  cell: (job) => {
    const ran_s = elapsed_s(job, now);
    const limit = job.time_limit_s === null ? null : duration(job.time_limit_s);
    if (ran_s === null) return limit && <span class="faint">up to {limit}</span>;
    return (
      <>
        {duration(ran_s)} {limit && <span class="faint extra">of {limit}</span>}
      </>
    );
  },
});

export const submittedColumn = (now: number): JobColumn => ({
  title: "Submitted",
  style: "extra",
  cell: (job) => relative(job.submit_time, now),
});

export const usedColumn = (resource: Resource, title: string, style = "extra"): JobColumn => ({
  title,
  style,
  cell: (job) => <Used share={job.efficiency?.[resource]} />,
});
