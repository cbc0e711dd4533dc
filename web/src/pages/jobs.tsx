// How are my jobs doing?

import { useLayoutEffect, useRef } from "preact/hooks";
import type { Jobs } from "../api";
import { useLive } from "../net/poll";
import { Choices, Pager } from "../parts/choices";
import { Command } from "../parts/command";
import * as columns from "../parts/job-columns";
import { Empty, Lead, Page, type PageProps, useTitle } from "../parts/page";
import { Table } from "../parts/table";
import { changed, placeIn, type Route, withQuery } from "../route";
import { count, number } from "../words/amounts";

const PAGE_JOBS = 50;
const TYPING_PAUSE_MS = 250;
const FILTERS = { All: undefined, Waiting: "waiting", Running: "running", Failed: "failed", Done: "done" };

const filterIn = (route: Route) => Object.values(FILTERS).find((state) => state === route.query.state);

function answer({ running_jobs, pending_jobs }: Jobs): string {
  if (running_jobs + pending_jobs === 0) return "You have no job running or waiting.";
  if (running_jobs === 0) return `You have ${count(pending_jobs, "job")} waiting, and none running.`;
  return `You have ${count(running_jobs, "job")} running, and ${pending_jobs > 0 ? number(pending_jobs) : "none"} waiting.`;
}

function Search({ route }: { route: Route }) {
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<number>(undefined);
  const sent = useRef("");
  const latestRoute = useRef(route);
  latestRoute.current = route;

  // The address overwrites the box only when it was not the box that changed it.
  const search = route.query.search ?? "";
  useLayoutEffect(() => {
    if (input.current && search !== sent.current) input.current.value = sent.current = search;
  }, [search]);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);

  const send = () => {
    sent.current = input.current?.value.trim() ?? "";
    location.replace(changed(latestRoute.current, { search: sent.current, from: null }));
  };
  const sendSoon = () => {
    clearTimeout(timer.current);
    timer.current = setTimeout(send, TYPING_PAUSE_MS);
  };
  return (
    <input
      ref={input}
      type="search"
      maxLength={200}
      aria-label="Search"
      placeholder="Search by name or number"
      onInput={sendSoon}
    />
  );
}

export function StateFilter({ route }: { route: Route }) {
  const choices = Object.entries(FILTERS).map(([text, state]) => ({
    text,
    href: changed(route, { state, from: null }),
    chosen: state === filterIn(route),
  }));
  return <Choices label="State" choices={choices} />;
}

/** The user's jobs, or one array's tasks, as the address narrows them. */
export function useJobs({ site, route }: PageProps, array?: string) {
  const path = withQuery("jobs", { search: route.query.search, state: filterIn(route), array, from: placeIn(route) });
  return useLive<Jobs>(path, site.refresh_s);
}

export function JobTable({ site, route, list, of }: PageProps & { list: Jobs; of: "jobs" | "tasks" }) {
  const { jobs, time } = list;
  const hasGpus = jobs.some((job) => typeof job.efficiency?.gpu === "number");
  if (jobs.length === 0) {
    return (
      <Empty>
        No {of} match. <a href={`#${route.path}`}>Show all</a>
      </Empty>
    );
  }
  return (
    <>
      <Table
        label={`Your ${of}`}
        rows={jobs}
        keyOf={(job) => job.link}
        columns={[
          columns.idColumn(site),
          of === "jobs" && columns.nameColumn,
          columns.groupStateColumn,
          columns.requestColumn,
          { ...columns.timeColumn(time), style: "extra" },
          columns.usedColumn("cpu", "CPU used", ""),
          columns.usedColumn("memory", "Memory used"),
          hasGpus && columns.usedColumn("gpu", "GPU used"),
          of === "jobs" && columns.submittedColumn(time),
        ]}
      />
      <Pager route={route} from={list.from} shown={jobs.length} page={PAGE_JOBS} more={list.more} of={`your ${of}`} />
    </>
  );
}

function FirstJob() {
  return (
    <div class="empty">
      <p>Your jobs will be listed here, with how much of their request they used. Try one:</p>
      <Command text="sbatch --time=5 --wrap 'hostname; sleep 60'" />
    </div>
  );
}

export function JobsPage(props: PageProps) {
  const { site, route } = props;
  useTitle(`My jobs – ${site.name}`);
  const isNarrowed = Boolean(route.query.search) || filterIn(route) !== undefined || placeIn(route) > 0;
  return (
    <Page title="My jobs" live={useJobs(props)}>
      {(list) => (
        <>
          <Lead title="My jobs">{answer(list)}</Lead>
          <section class="card" id="jobs" aria-label="Jobs">
            <header>
              <Search route={route} />
              <StateFilter route={route} />
            </header>
            {list.jobs.length > 0 || isNarrowed ? <JobTable {...props} list={list} of="jobs" /> : <FirstJob />}
          </section>
        </>
      )}
    </Page>
  );
}
