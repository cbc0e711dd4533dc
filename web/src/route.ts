// The address after "#" says all that a page shows, so that it can be shared: "#/plan?partition=gpu".

import { useEffect, useState } from "preact/hooks";

export type Query = Record<string, string | number | null | undefined>;

export interface Route {
  /** "/job/12" */
  path: string;
  query: Record<string, string | undefined>;
}

/** Leaves out the values that are empty. */
export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  const text = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
  return text ? `${path}?${text}` : path;
}

export const jobLink = (id: string) => `#/job/${encodeURIComponent(id)}`;
export const nodeLink = (name: string) => `#/node/${encodeURIComponent(name)}`;
export const planLink = (partition: string) => withQuery("#/plan", { partition });

export function changed(route: Route, changes: Query): string {
  return withQuery(`#${route.path}`, { ...route.query, ...changes });
}

/** A place in a list. Anything else in the address means the start. */
export function placeIn(route: Route): number {
  return /^\d{1,9}$/.test(route.query.from ?? "") ? Number(route.query.from) : 0;
}

export function spanIn(route: Route, spans_s: readonly number[], usual_s: number): number {
  return spans_s.find((span_s) => String(span_s) === route.query.span) ?? usual_s;
}

/** The page's name, and the job or node that it is about. Null if the address is garbled. */
export function partsOf(route: Route): string[] | null {
  try {
    return route.path.split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    return null;
  }
}

function currentRoute(): Route {
  const [path = "", ...rest] = location.hash.slice(1).split("?");
  return { path: path || "/", query: Object.fromEntries(new URLSearchParams(rest.join("?"))) };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener("hashchange", update);
    update(); // it may have changed since the first render
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
