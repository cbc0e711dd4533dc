// Where a node's jobs go in its row of the timeline. Time runs across, and the node's CPUs are stacked upwards.

import type { Plan, Stay } from "../../api";

export type Row = Plan["rows"][number];

/** CPUs `first` to `first + cpus`. They are places in the picture, and not the CPUs that the job is bound to. */
export interface Band {
  first: number;
  cpus: number;
}

export interface Placed {
  stay: Stay;
  /** Several, if no gap was large enough. */
  bands: Band[];
}

const endOf = (period: { end_time: number | null }) => period.end_time ?? Number.MAX_SAFE_INTEGER;

function gapsBetween(taken: Band[], cpus: number): Band[] {
  const gaps: Band[] = [];
  let first = 0;
  for (const band of [...taken.sort((a, b) => a.first - b.first), { first: cpus, cpus: 0 }]) {
    if (band.first > first) gaps.push({ first, cpus: band.first - first });
    first = Math.max(first, band.first + band.cpus);
  }
  return gaps;
}

/** Null if the gaps are too small in all. */
function take(gaps: Band[], cpus: number): Band[] | null {
  const whole = gaps.find((gap) => gap.cpus >= cpus);
  const bands: Band[] = [];
  let lacking = cpus;
  for (const gap of whole ? [whole] : gaps) {
    if (lacking > 0) bands.push({ first: gap.first, cpus: Math.min(lacking, gap.cpus) });
    lacking -= gap.cpus;
  }
  return lacking > 0 ? null : bands;
}

/** In order of start, and the longest lowest, so that what comes free is in one piece. */
export function place(row: Row, now: number): Placed[] {
  const startOf = (stay: Stay) => Math.max(stay.start_time, now);
  const placed: Placed[] = [];
  let present: Placed[] = [];
  for (const stay of [...row.stays].sort((a, b) => startOf(a) - startOf(b) || endOf(b) - endOf(a))) {
    present = present.filter((other) => endOf(other.stay) > startOf(stay));
    const gaps = gapsBetween(
      present.flatMap(({ bands }) => bands),
      row.cpus,
    );
    // A job is booked for when others are likely to have ended, which may be before their limits. It then covers them.
    const added = { stay, bands: take(gaps, stay.cpus) ?? [{ first: 0, cpus: stay.cpus }] };
    placed.push(added);
    present.push(added);
  }
  return placed;
}

/** Where `cpus` more would go, from now until `end_time`. */
export function placeRoom(row: Row, placed: Placed[], cpus: number, end_time: number): Band[] {
  const inTheWay = placed.filter(({ stay }) => stay.start_time < end_time);
  const gaps = gapsBetween(
    inTheWay.flatMap(({ bands }) => bands),
    row.cpus,
  );
  return cpus > 0 ? (take(gaps, cpus) ?? [{ first: row.cpus - cpus, cpus }]) : [];
}
