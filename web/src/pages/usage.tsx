// Who has used how much, and what does that do to my priority?

import type { Site, Usage } from "../api";
import { useLive } from "../net/poll";
import * as columns from "../parts/job-columns";
import { Bar } from "../parts/marks";
import { Card, Empty, Lead, Page, type PageProps, useTitle } from "../parts/page";
import { Plot } from "../parts/plot";
import { HOURS } from "../parts/plot-options";
import { type Column, Table } from "../parts/table";
import { count, extent, number, percent, sum } from "../words/amounts";
import { DAY_S } from "../words/times";

const LEAST_REFRESH_S = 30;

type Share = Usage["shares"][number];

function answer({ billing }: Usage): string {
  const hours = sum(billing.mine_hours);
  const amount = hours === 0 ? "no billing hours" : count(hours, "billing hour");
  return `You have used ${amount} in the last ${count(billing.days.length, "day")}.`;
}

function standing({ shares }: Usage): string | null {
  const [own] = shares.filter((row) => row.mine && row.user !== null).sort((a, b) => b.usage - a.usage);
  if (!own || own.usage === 0) return null;
  return `Your jobs under ${own.account} make ${percent(own.usage)} of the cluster's recent usage. Your share is ${percent(own.share)}.`;
}

const SHARE_COLUMNS: Column<Share>[] = [
  {
    title: "Account or user",
    style: "text",
    cell: (row) => (
      <span class={row.user === null ? "branch account" : "branch"} style={{ "--depth": row.depth }}>
        {row.user ?? row.account} {row.mine && row.user !== null && <span class="faint">(you)</span>}
      </span>
    ),
  },
  { title: "Share", style: "figure", cell: (row) => percent(row.share) },
  { title: "Usage", style: "figure", cell: (row) => percent(row.usage) },
  {
    title: "Usage against share",
    style: "extra wide",
    cell: (row) => (
      <span class="against" style={{ "--mark": extent(row.share) }}>
        <Bar share={row.usage} kind={row.usage > row.share ? "waiting" : ""} />
      </span>
    ),
  },
  { title: "Recent hours", style: "figure extra", cell: (row) => number(row.usage_hours) },
  { title: "Factor", style: "figure", cell: (row) => row.factor?.toFixed(2) },
];

function Shares({ shares }: Pick<Usage, "shares">) {
  return (
    <Card id="shares" title="Fair share">
      {shares.length === 0 ? (
        <Empty>Nobody has a share or any usage yet.</Empty>
      ) : (
        <>
          <Table
            label="The fair-share tree"
            columns={SHARE_COLUMNS}
            rows={shares}
            keyOf={(row) => `${row.account} ${row.user ?? ""}`}
            classOf={(row) => (row.mine && row.user !== null ? "mine" : undefined)}
          />
          <p class="note">
            The factor runs from 0 to 1. The less you have used of your share, the higher it is, and where the site's
            priority counts it, the sooner your jobs start. Old usage fades.
          </p>
        </>
      )}
    </Card>
  );
}

function Billing({ billing: { days, mine_hours, accounts } }: Pick<Usage, "billing">) {
  // The days are the site's, and their noons have the same date in nearly every time zone.
  const noons = days.map((start) => start + DAY_S / 2);
  const accountsTop = Math.max(0, ...accounts.flatMap(({ hours }) => hours));
  const plot = (title: string, hours: number[], isMine: boolean) => (
    <Plot
      key={title}
      title={title}
      note={`${HOURS.words(sum(hours))} in all`}
      unit={HOURS}
      times={noons}
      least_top={isMine ? 0 : accountsTop}
      series={[{ label: "In a day", values: hours, colour: isMine ? "running" : "faint", look: "bars" }]}
    />
  );
  return (
    <Card id="billing" title="Billing hours by day">
      {accountsTop + sum(mine_hours) === 0 ? (
        <Empty>Nothing has been billed in the last {count(days.length, "day")}.</Empty>
      ) : (
        <div class="plots">
          {plot("You", mine_hours, true)}
          {accounts.map(({ name, hours }) => plot(`Account ${name}`, hours, false))}
        </div>
      )}
    </Card>
  );
}

function Waste({ site, waste }: { site: Site; waste: NonNullable<Usage["waste"]> }) {
  return (
    <Card
      id="waste"
      title="Jobs that left most unused"
      side={<span class="faint">Last 7 days, for administrators</span>}
    >
      {waste.length === 0 ? (
        <Empty>No job of the last week is known to have left much unused.</Empty>
      ) : (
        <Table
          label="Jobs that left most unused"
          rows={waste}
          keyOf={(job) => `${job.id} ${job.start_time ?? ""}`}
          columns={[
            columns.idColumn(site),
            columns.nameColumn,
            { ...columns.userColumn, style: "" },
            columns.requestColumn,
            columns.usedColumn("cpu", "CPU used"),
            columns.usedColumn("memory", "Memory used"),
            { title: "Unused", style: "figure", cell: (job) => HOURS.words(job.wasted_hours) },
          ]}
        />
      )}
    </Card>
  );
}

export function UsagePage({ site }: PageProps) {
  useTitle(`Usage – ${site.name}`);
  return (
    <Page title="Usage" live={useLive<Usage>("usage", Math.max(site.refresh_s, LEAST_REFRESH_S))}>
      {(usage) => (
        <>
          <Lead title="Usage" more={standing(usage)}>
            {answer(usage)}
          </Lead>
          <Shares shares={usage.shares} />
          <Billing billing={usage.billing} />
          {usage.waste && <Waste site={site} waste={usage.waste} />}
        </>
      )}
    </Page>
  );
}
