// What `allot web` serves under /api. Times are Unix seconds, and other keys end in their unit.
//
// Every answer has a bounded size, however large the cluster is. A failure has a status of 400 or more and a Failure
// as its body: 401 without the secret, 404 for an unknown job or node, 503 while the cluster cannot be reached.
// The public mode serves only site, cluster, plan, history and nodes/NAME, with null for each user, account, job name
// and node's reason.

export interface Failure {
  error: string;
}

/** On every answer about the cluster. */
export interface Stamp {
  /** When its facts were read. */
  time: number;
  /** A sentence on each thing that this engine cannot tell. */
  gaps: string[];
}

/** GET /api/site */
export interface Site {
  name: string;
  engine: "allot" | "slurm";
  public: boolean;
  user: string | null;
  administrator: boolean;
  support: string | null;
  /** How long to wait before asking again. */
  refresh_s: number;
}

export type NodeState = "idle" | "mixed" | "allocated" | "drained" | "down" | "off" | "booting" | "reserved";

export interface Amounts {
  cpus: number;
  memory_mib: number;
  gpus: number;
}

export interface NodeCell {
  name: string;
  state: NodeState;
  cpus: number;
  allocated_cpus: number;
}

export interface PartitionMap {
  name: string;
  default: boolean;
  max_time_s: number | null;
  total: Amounts;
  allocated: Amounts;
  running_jobs: number;
  pending_jobs: number;
  /** By leaf switch, or one group with a null name. Each number is a place in Cluster.nodes. */
  switches: { name: string | null; nodes: number[] }[];
}

/** A job, or the waiting tasks of an array. */
export interface JobLine {
  /** As squeue shows it: "12", "12_3" or "12_[4-9]". */
  id: string;
  /** What /api/jobs/ID takes: "12" or "12_3". */
  link: string;
  name: string | null;
  user: string | null;
  partition: string;
  /** As in "RUNNING". */
  state: string;
  /** Of a waiting job, as in "Resources". */
  reason: string | null;
  nodes: number;
  node_list: string | null;
  asked: Amounts;
  time_limit_s: number | null;
  submit_time: number;
  /** For a waiting job, the forecast. */
  start_time: number | null;
  end_time: number | null;
  /** The shares of its request that it used, from 0 to 1. Null until it has ended, or where unmeasured. */
  efficiency: { cpu: number | null; memory: number | null; time: number | null; gpu: number | null } | null;
}

/** GET /api/cluster */
export interface Cluster extends Stamp {
  total: Amounts;
  allocated: Amounts;
  running_jobs: number;
  pending_jobs: number;
  /** The compute nodes. */
  nodes: NodeCell[];
  partitions: PartitionMap[];
  reasons: { reason: string; jobs: number }[];
  /** Up to 50 of each: those that will start next, and those that started last. */
  waiting: JobLine[];
  running: JobLine[];
}

/** GET /api/history?span_s=N[&node=NAME]. Columns of equal length, oldest first. Null is a gap. */
export interface History extends Stamp {
  times: number[];
  cpus: (number | null)[];
  allocated_cpus: (number | null)[];
  busy_cpus: (number | null)[];
  load: (number | null)[];
  memory_mib: (number | null)[];
  allocated_memory_mib: (number | null)[];
  available_memory_mib: (number | null)[];
  gpus: (number | null)[];
  allocated_gpus: (number | null)[];
  busy_gpus: (number | null)[];
  received_bytes_per_s: (number | null)[];
  sent_bytes_per_s: (number | null)[];
  nodes_up: (number | null)[];
  nodes_off: (number | null)[];
  nodes_out: (number | null)[];
  running_jobs: (number | null)[];
  pending_jobs: (number | null)[];
}

/** A job's stay on one node. */
export interface Stay {
  link: string;
  name: string | null;
  user: string | null;
  mine: boolean;
  planned: boolean;
  start_time: number;
  /** By its time limit; null with none. */
  end_time: number | null;
  cpus: number;
}

export interface Closure {
  name: string | null;
  kind: "reservation" | "maintenance" | "owners";
  start_time: number;
  end_time: number | null;
}

/** GET /api/plan?[partition=NAME&]span_s=N[&from=PLACE]: from now on, for up to 64 of its nodes. */
export interface Plan extends Stamp {
  partition: string;
  partitions: string[];
  node_count: number;
  from: number;
  /** `room_cpus` is the node's part of each entry of `room`. */
  rows: { node: string; state: NodeState; cpus: number; stays: Stay[]; closures: Closure[]; room_cpus: number[] }[];
  /** Over all the partition's nodes: how many CPUs nothing is planned on, from each time until the next. */
  free: { times: number[]; cpus: number[] };
  /** What could start now without delaying a planned job, for a few time limits, shortest first. */
  room: { time_limit_s: number; whole_nodes: number; cpus: number; most_cpus_on_a_node: number }[];
}

/** One line for a job, or for a whole array. */
export interface JobGroup extends JobLine {
  /** Of an array: its tasks by state. */
  tasks: Record<string, number> | null;
}

/** GET /api/jobs?[search=TEXT&][state=waiting|running|failed|done&][array=ID&][from=PLACE]: the user's, newest first. */
export interface Jobs extends Stamp {
  /** Up to 50. With `array`, that array's tasks. */
  jobs: JobGroup[];
  from: number;
  more: boolean;
  /** All of the user's, counting each task, whatever was searched for. */
  running_jobs: number;
  pending_jobs: number;
}

export type Action = "cancel" | "hold" | "release";

/** GET /api/jobs/ID. POST /api/jobs/ID/ACTION answers with {}. */
export interface Job extends Stamp {
  job: JobGroup;
  mine: boolean;
  account: string | null;
  qos: string | null;
  work_dir: string;
  exit_code: string | null;
  node_names: string[];
  /** Those that its state and the user's rights allow. */
  actions: Action[];
  /** For up to 8 of its nodes, with what it has on each. */
  samples: {
    node: string;
    has: Amounts;
    times: number[];
    busy_cpus: number[];
    memory_mib: number[];
    busy_gpus: number[] | null;
  }[];
}

/** GET /api/jobs/ID/log?stream=output|error[&offset=BYTES]. With no offset, the last 64 KiB. */
export interface Log {
  path: string | null;
  /** Why there is no text, if there cannot be any. */
  missing: string | null;
  has_error_file: boolean;
  text: string;
  /** Of the text. It is not the one asked for if the file has shrunk, or too much has been added. */
  offset: number;
  next_offset: number;
  /** It goes up when the job is requeued, and an offset from before then means nothing. */
  attempt: number;
}

// GET /api/jobs/ID/why, /doctor and /fit are the JSON of those commands, of which the pages use these keys.

export interface Why {
  explanation: string;
  suggestions: { text: string; command: string | null }[];
  next_steps: { text: string; command: string | null }[];
  gaps: string[];
}

export interface Doctor {
  verdict: "healthy" | "suspect" | "failed";
  summary: string;
  /** `evidence` has a line for each fact or quotation. */
  findings: {
    kind: "failure" | "note";
    cause: string;
    evidence: string;
    remedy: string;
    command: string | null;
    tasks: string | null;
  }[];
  gaps: string[];
}

export interface Fit {
  options: string[];
  confidence: "none" | "low" | "medium" | "high";
  explanation: string;
  command: string | null;
  gaps: string[];
}

/** GET /api/nodes/NAME?span_s=N */
export interface Node extends Stamp {
  name: string;
  state: NodeState;
  reason: string | null;
  partitions: string[];
  features: string[];
  switch: string | null;
  total: Amounts;
  allocated: Amounts;
  load: number | null;
  available_memory_mib: number | null;
  /** Up to 100 that ran there within the span, newest first. */
  jobs: JobLine[];
}

/** GET /api/usage */
export interface Usage extends Stamp {
  /** The tree from the top down, of a large site only the accounts and the user's own branches. */
  shares: {
    account: string;
    user: string | null;
    mine: boolean;
    depth: number;
    share: number;
    usage: number;
    usage_hours: number;
    factor: number | null;
  }[];
  /** Billing hours on each of the last 30 days: the user's, and those of the largest accounts. */
  billing: { days: number[]; mine_hours: number[]; accounts: { name: string; hours: number[] }[] };
  /** For an administrator: up to 20 jobs of the last week that left the most billing hours unused. */
  waste: (JobLine & { wasted_hours: number })[] | null;
}
