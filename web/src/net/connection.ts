// How the server and the cluster are doing, by the latest answer to each poll.

import { useLayoutEffect, useState } from "preact/hooks";
import type { Problem } from "./request";

export interface Connection {
  /** The server does not accept our secret. */
  locked: boolean;
  lost: Problem | null;
  /** When everything was last in order. */
  good_time: number | null;
}

const losses = new Map<symbol, Problem>();
const listeners = new Set<(connection: Connection) => void>();
let current: Connection = { locked: false, lost: null, good_time: null };

function publish(locked: boolean) {
  const all = [...losses.values()];
  const lost = all.find((problem) => problem.trouble === "server") ?? all[0] ?? null;
  const differs = locked !== current.locked || lost?.text !== current.lost?.text;
  current = { ...current, locked, lost };
  if (differs) for (const listener of listeners) listener(current);
}

export function report(poll: symbol, problem: Problem | undefined) {
  if (problem?.trouble === "server" || problem?.trouble === "cluster") losses.set(poll, problem);
  else losses.delete(poll);
  if (!problem && losses.size === 0) current = { ...current, good_time: Date.now() / 1000 };
  publish(problem?.trouble === "secret");
}

export function forget(poll: symbol) {
  losses.delete(poll);
  publish(current.locked);
}

export function useConnection(): Connection {
  const [connection, setConnection] = useState(current);
  useLayoutEffect(() => {
    listeners.add(setConnection);
    return () => listeners.delete(setConnection);
  }, []);
  return connection;
}
