// Small pictures of a state or a share. Each also says it in words or figures.

import type { Amounts, JobLine } from "../api";
import { extent, memory, number, percent, shareOf } from "../words/amounts";
import { type Phase, phaseOf, stateName } from "../words/states";

export function Badge({ phase, text }: { phase: Phase; text: string }) {
  return <span class={`badge ${phase}`}>{text}</span>;
}

export function Bar({ share, kind = "" }: { share: number; kind?: string }) {
  return <span class={`bar ${kind}`} style={{ "--share": extent(share) }} />;
}

export function Tile(props: { name: string; figure: string; detail: string; share?: number; kind?: string }) {
  return (
    <div class="tile card">
      <h2>{props.name}</h2>
      <p>
        <strong>{props.figure}</strong> <span>{props.detail}</span>
      </p>
      {props.share !== undefined && <Bar share={props.share} kind={props.kind} />}
    </div>
  );
}

export function AllocationTiles({ allocated, total }: { allocated: Amounts; total: Amounts }) {
  const tile = (name: string, key: keyof Amounts, words: (amount: number) => string) => (
    <Tile
      name={`${name} allocated`}
      figure={words(allocated[key])}
      detail={`of ${words(total[key])}`}
      share={shareOf(allocated[key], total[key])}
    />
  );
  return (
    <>
      {tile("CPUs", "cpus", number)}
      {tile("Memory", "memory_mib", memory)}
      {total.gpus > 0 && tile("GPUs", "gpus", number)}
    </>
  );
}

export type Resource = keyof NonNullable<JobLine["efficiency"]>;

/** A job that uses less than this of a request keeps others waiting for nothing. */
export const isLow = (share: number) => share < 0.25;

export function Used({ share }: { share: number | null | undefined }) {
  if (typeof share !== "number") return null;
  return (
    <span class={isLow(share) ? "used low" : "used"}>
      <Bar share={share} kind={isLow(share) ? "waiting" : "done"} />
      {percent(share)}
    </span>
  );
}

/** "7 completed, 1 failed" */
export function taskCounts(tasks: Record<string, number>): string {
  return Object.entries(tasks)
    .map(([state, amount]) => `${number(amount)} ${stateName(state).toLowerCase()}`)
    .join(", ");
}

export function TaskBar({ tasks }: { tasks: Record<string, number> }) {
  return (
    <span class="task-bar">
      {Object.entries(tasks).map(([state, amount]) => (
        <span key={state} class={phaseOf(state)} style={{ flexGrow: amount }} />
      ))}
    </span>
  );
}
