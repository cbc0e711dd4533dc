// What every page is made of.

import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { Site, Stamp } from "../api";
import type { Live } from "../net/poll";
import type { Route } from "../route";
import { sentence } from "../words/amounts";
import { exactClock } from "../words/times";

export interface PageProps {
  site: Site;
  route: Route;
}

interface Children {
  children?: ComponentChildren;
}

export function useTitle(title: string) {
  useEffect(() => {
    document.title = title;
  }, [title]);
}

/** `children` is the sentence that answers the page's question. */
export function Lead(
  props: Children & { title: ComponentChildren; more?: ComponentChildren; side?: ComponentChildren },
) {
  return (
    <header class="lead">
      <div>
        <h1>{props.title}</h1>
        <p class="answer">{props.children}</p>
        {props.more && <p class="more">{props.more}</p>}
      </div>
      {props.side}
    </header>
  );
}

export function Card(props: Children & { id: string; title: string; side?: ComponentChildren }) {
  return (
    <section class="card" id={props.id} aria-labelledby={`${props.id}-title`}>
      <header>
        <h2 id={`${props.id}-title`}>{props.title}</h2>
        {props.side}
      </header>
      {props.children}
    </section>
  );
}

export const Empty = ({ children }: Children) => <p class="empty">{children}</p>;

/** Stands in for a part of a page until its answer comes. */
export function Awaited({ refusal }: { refusal: string | null }) {
  return refusal === null ? <p class="empty loading">Loading…</p> : <Empty>{sentence(refusal)}</Empty>;
}

export function DeadEnd({ title, children }: Children & { title: string }) {
  return (
    <Lead title={title} more={<a href="#/">Back to the cluster</a>}>
      {children}
    </Lead>
  );
}

/** What the engine could not tell. */
export function Gaps({ gaps = [] }: { gaps: string[] | undefined }) {
  return (
    gaps.length > 0 && (
      <ul class="gaps" aria-label="What is not known">
        {gaps.map((gap) => (
          <li>{gap}</li>
        ))}
      </ul>
    )
  );
}

/** The page for an answer, or what stands in for it. Beneath it are the answer's age, and what it lacks. */
export function Page<T extends Stamp>(props: {
  title: string;
  live: Live<T>;
  children: (value: T) => ComponentChildren;
}) {
  const { value, refusal } = props.live;
  if (refusal !== null) return <DeadEnd title={props.title}>{sentence(refusal)}</DeadEnd>;
  if (value === null) return <Awaited refusal={null} />;
  return (
    <>
      {props.children(value)}
      <footer class="stamp">
        <Gaps gaps={value.gaps} />
        <p>
          As of <time>{exactClock(value.time)}</time>. Times are in your time zone.
        </p>
      </footer>
    </>
  );
}

/** Leaves out the facts whose value is null. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  const known = Object.entries(facts).filter(([, value]) => value !== null);
  return (
    <dl class="facts card">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
