// What the states of jobs and nodes, and the reasons for waiting, mean to a reader.

import type { JobLine, NodeState } from "../api";

export type Phase = "waiting" | "running" | "done" | "stopped" | "failed";

const PHASES: Record<string, Phase> = {
  PENDING: "waiting",
  REQUEUED: "waiting",
  REQUEUE_HOLD: "waiting",
  REQUEUE_FED: "waiting",
  RESV_DEL_HOLD: "waiting",
  SPECIAL_EXIT: "waiting",
  CONFIGURING: "running",
  RUNNING: "running",
  RESIZING: "running",
  SIGNALING: "running",
  STOPPED: "running",
  SUSPENDED: "running",
  STAGE_OUT: "running",
  COMPLETING: "running",
  COMPLETED: "done",
  CANCELLED: "stopped",
  PREEMPTED: "stopped",
  REVOKED: "stopped",
};

export const phaseOf = (state: string): Phase => PHASES[state] ?? "failed";
export const hasEnded = (state: string) => !["waiting", "running"].includes(phaseOf(state));
export const isHeld = (job: JobLine) => job.reason?.startsWith("JobHeld") ?? false;

/** "Out of memory" for OUT_OF_MEMORY. */
export function stateName(state: string): string {
  return state === "PENDING" ? "Waiting" : state.charAt(0) + state.slice(1).toLowerCase().replaceAll("_", " ");
}

/** Null for a job that has not started. */
export function elapsed_s(job: JobLine, now: number): number | null {
  if (phaseOf(job.state) === "waiting" || job.start_time === null) return null;
  return (hasEnded(job.state) ? (job.end_time ?? now) : now) - job.start_time;
}

export const NODE_STATES: Record<NodeState, string> = {
  allocated: "full",
  mixed: "partly used",
  idle: "idle",
  reserved: "reserved",
  booting: "booting",
  off: "powered off",
  drained: "drained",
  down: "down",
};

/** A drained node may still have jobs, and must not be taken for an empty one. */
export const nodeStateText = (state: NodeState, allocated_cpus: number) =>
  state === "drained" && allocated_cpus > 0 ? "draining" : NODE_STATES[state];

export const isOutOfService = (state: NodeState) => state === "down" || state === "drained";

const REASONS: [RegExp, string][] = [
  [/^Resources$/, "for nodes to come free"],
  [/^Priority$/, "behind jobs of higher priority"],
  [/^DependencyNeverSatisfied$/, "for a job that ended otherwise"],
  [/^Dependency$/, "for another job"],
  [/^JobHeld/, "on hold"],
  [/^BeginTime$/, "for the start time asked for"],
  [/^ReqNodeNotAvail/, "for reserved or unavailable nodes"],
  [/^Reservation$/, "for a reservation to begin"],
  [/^Licenses$/, "for a licence"],
  [/^JobArrayTaskLimit$/, "at their array's own limit"],
  [/^(QOS|Assoc|Max)/, "at a limit of the user, account or QOS"],
  [/^Partition/, "for the partition to take them"],
];

/** Goes on from "They wait". */
export const reasonText = (reason: string) => REASONS.find(([pattern]) => pattern.test(reason))?.[1] ?? null;
