// One request to the server, and what its failure means.

import type { Failure } from "../api";
import { secret } from "./secret";

const TIMEOUT_MS = 45_000;

/** "refused" is about the one request. The others are about every request. */
export type Trouble = "server" | "cluster" | "secret" | "refused";

export interface Problem {
  trouble: Trouble;
  text: string;
}

export type Answer<T> = { value: T; problem?: never } | { problem: Problem };

const TROUBLES: Record<number, Trouble> = { 401: "secret", 429: "server", 503: "cluster" };

export async function request<T>(path: string, method: "GET" | "POST" = "GET"): Promise<Answer<T>> {
  const known = secret();
  try {
    const response = await fetch(`api/${path}`, {
      method,
      headers: known === null ? {} : { Authorization: `Bearer ${known}` },
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const body: unknown = await response.json();
    if (response.ok) return { value: body as T };
    const text = (body as Partial<Failure>).error ?? `The server answered with status ${response.status}.`;
    return { problem: { trouble: TROUBLES[response.status] ?? "refused", text } };
  } catch {
    // An answer that is not JSON comes from a proxy whose server is gone.
    return { problem: { trouble: "server", text: "The dashboard's server does not answer." } };
  }
}

export const jobPath = (id: string) => `jobs/${encodeURIComponent(id)}`;
