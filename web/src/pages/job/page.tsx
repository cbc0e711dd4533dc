// One job: why it waits, what it is doing, or how it went.

import type { Job, JobGroup } from "../../api";
import { useLive } from "../../net/poll";
import { jobPath } from "../../net/request";
import { request, StateBadge } from "../../parts/job-columns";
import { isLow, type Resource, TaskBar, taskCounts, Tile } from "../../parts/marks";
import { Awaited, Card, Facts, Lead, Page, type PageProps, useTitle } from "../../parts/page";
import { jobLink, nodeLink, planLink } from "../../route";
import { count, memory, percent, sum } from "../../words/amounts";
import { elapsed_s, hasEnded, isHeld, phaseOf, stateName } from "../../words/states";
import { duration, moment, relative } from "../../words/times";
import { JobTable, StateFilter, useJobs } from "../jobs";
import { Actions } from "./actions";
import { DoctorCard, FitCard, WhyCard } from "./answers";
import { LogCard } from "./log";
import { SamplesCard } from "./samples";

const MOST_NODE_LINKS = 8;

const ENDINGS: Record<string, string> = {
  COMPLETED: "completed",
  FAILED: "failed",
  CANCELLED: "was cancelled",
  PREEMPTED: "was preempted",
  TIMEOUT: "reached its time limit",
  OUT_OF_MEMORY: "ran out of memory",
  NODE_FAIL: "lost a node",
};

const EXHAUSTED: Record<string, Resource> = { OUT_OF_MEMORY: "memory", TIMEOUT: "time" };

function answer({ job, time }: Job): string {
  if (job.tasks) return `It is an array of ${count(sum(Object.values(job.tasks)), "task")}: ${taskCounts(job.tasks)}.`;
  if (isHeld(job)) return "It is on hold, and will not start until it is released.";
  if (phaseOf(job.state) === "waiting") {
    if (job.start_time === null) return `It has waited for ${duration(time - job.submit_time)}, and has no forecast.`;
    return `It is waiting, and likely to start ${relative(Math.max(job.start_time, time), time)}.`;
  }
  const ran_s = elapsed_s(job, time);
  if (hasEnded(job.state)) {
    const ending = ENDINGS[job.state] ?? `ended as ${job.state}`;
    return ran_s === null
      ? `It ${ending} before it started.`
      : `It ${ending} after ${ran_s < 1 ? "less than a second" : duration(ran_s)}.`;
  }
  if (job.state !== "RUNNING" || ran_s === null) return `It is ${stateName(job.state).toLowerCase()}.`;
  const left = job.time_limit_s === null ? "no time limit" : `${duration(job.time_limit_s - ran_s)} left`;
  return `It has run for ${duration(ran_s)}, and has ${left}.`;
}

function JobFacts({ details }: { details: Job }) {
  const { job, time, node_names } = details;
  const array = /^(\d+)_/.exec(job.link)?.[1];
  const at = (when: number | null) => (when === null ? null : moment(when, time));
  const nodeLinks = node_names.map((name, place) => [place > 0 && ", ", <a href={nodeLink(name)}>{name}</a>]);
  const facts = {
    Request: request(job),
    "Time limit": job.time_limit_s === null ? "none" : duration(job.time_limit_s),
    Partition: job.partition.includes(",") ? job.partition : <a href={planLink(job.partition)}>{job.partition}</a>,
    Nodes: node_names.length > 0 && node_names.length <= MOST_NODE_LINKS ? nodeLinks : job.node_list,
    Array: array === undefined ? null : <a href={jobLink(array)}>{array}</a>,
    User: job.user,
    Account: details.account,
    QOS: details.qos,
    Submitted: at(job.submit_time),
    Started: phaseOf(job.state) === "waiting" ? null : at(job.start_time),
    Ended: hasEnded(job.state) ? at(job.end_time) : null,
    "Exit code": details.exit_code,
    Folder: details.work_dir ? <code>{details.work_dir}</code> : null,
  };
  return <Facts facts={facts} />;
}

function EfficiencyTiles({ job }: { job: JobGroup }) {
  const tile = (name: string, resource: Resource, asked: string) => {
    const share = job.efficiency?.[resource] ?? null;
    if (share === null) return null;
    const kind = EXHAUSTED[job.state] === resource ? "failed" : isLow(share) ? "waiting" : "done";
    return <Tile name={`${name} used`} figure={percent(share)} detail={`of ${asked}`} share={share} kind={kind} />;
  };
  return (
    <div class="tiles" id="efficiency">
      {tile("CPU", "cpu", count(job.asked.cpus, "CPU"))}
      {tile("Memory", "memory", memory(job.asked.memory_mib))}
      {tile("GPU", "gpu", count(job.asked.gpus, "GPU"))}
      {tile("Time", "time", duration(job.time_limit_s ?? 0))}
    </div>
  );
}

function TasksCard(props: PageProps & { id: string; tasks: Record<string, number> }) {
  const { value: list, refusal } = useJobs(props, props.id);
  return (
    <Card id="tasks" title="Tasks" side={<StateFilter route={props.route} />}>
      <TaskBar tasks={props.tasks} />
      {list ? <JobTable {...props} list={list} of="tasks" /> : <Awaited refusal={refusal} />}
    </Card>
  );
}

function JobView({ site, route, id, details }: PageProps & { id: string; details: Job }) {
  const { job } = details;
  const states = job.tasks ? Object.keys(job.tasks) : [job.state];
  const isOver = states.every(hasEnded);
  const hasStarted = elapsed_s(job, details.time) !== null;
  const mayRead = details.mine || site.administrator;
  const title = (
    <>
      Job {id} <bdi class="name">{job.name}</bdi> <StateBadge job={job} />
    </>
  );
  return (
    <>
      <Lead title={title} side={<Actions id={id} job={job} actions={details.actions} />}>
        {answer(details)}
      </Lead>
      <JobFacts details={details} />
      {states.some((state) => phaseOf(state) === "waiting") && <WhyCard site={site} id={id} reason={job.reason} />}
      {isOver && job.efficiency && <EfficiencyTiles job={job} />}
      {isOver && mayRead && (
        <div class="pair">
          <DoctorCard id={id} />
          {hasStarted && <FitCard id={id} />}
        </div>
      )}
      {job.tasks && details.mine && <TasksCard site={site} route={route} id={id} tasks={job.tasks} />}
      {!job.tasks && hasStarted && <SamplesCard route={route} details={details} />}
      {!job.tasks && hasStarted && mayRead && <LogCard site={site} route={route} id={id} isOver={isOver} />}
    </>
  );
}

export function JobPage(props: PageProps & { id: string }) {
  const title = `Job ${props.id}`;
  useTitle(`${title} – ${props.site.name}`);
  return (
    <Page title={title} live={useLive<Job>(jobPath(props.id), props.site.refresh_s)}>
      {(details) => <JobView {...props} details={details} />}
    </Page>
  );
}
