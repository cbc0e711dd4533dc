// A picture with many things in it is one stop for the Tab key. The arrow keys, Home and End move within it.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const stopsIn = (group: Element) => [...group.querySelectorAll<HTMLElement>("[tabindex]")];

/** The closest stop that lies wholly below (1) or above (-1), favouring the one straight ahead. */
function nearest(from: HTMLElement, stops: HTMLElement[], direction: 1 | -1): HTMLElement | undefined {
  const here = from.getBoundingClientRect();
  let best: { stop: HTMLElement; cost: number } | undefined;
  for (const stop of stops) {
    const there = stop.getBoundingClientRect();
    const ahead = direction > 0 ? there.top - here.bottom : here.top - there.bottom;
    const cost = 4 * ahead + Math.abs(there.left - here.left);
    if (stop !== from && ahead > -1 && (!best || cost < best.cost)) best = { stop, cost };
  }
  return best?.stop;
}

function destination(key: string, from: HTMLElement, stops: HTMLElement[]): HTMLElement | undefined {
  const moves: Record<string, () => HTMLElement | undefined> = {
    ArrowLeft: () => stops[stops.indexOf(from) - 1] ?? from,
    ArrowRight: () => stops[stops.indexOf(from) + 1] ?? from,
    ArrowUp: () => nearest(from, stops, -1),
    ArrowDown: () => nearest(from, stops, 1),
    Home: () => stops[0],
    End: () => stops.at(-1),
  };
  return moves[key]?.();
}

/** The stops are the descendants that have `tabIndex={-1}`. */
export function ArrowKeys(props: { class: string; label: string; children: ComponentChildren }) {
  const group = useRef<HTMLDivElement>(null);

  const enterAt = (stop: HTMLElement | null | undefined) => {
    group.current?.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
    stop?.setAttribute("tabindex", "0");
  };
  // The stop that was the way in may just have gone.
  useLayoutEffect(() => {
    if (!group.current?.querySelector("[tabindex='0']")) enterAt(group.current?.querySelector("[tabindex]"));
  });

  const move = (event: KeyboardEvent) => {
    if (event.altKey || event.ctrlKey || event.metaKey || !group.current) return;
    const next = destination(event.key, event.target as HTMLElement, stopsIn(group.current));
    if (!next) return;
    event.preventDefault();
    next.focus();
  };
  return (
    <div
      ref={group}
      class={props.class}
      role="group"
      aria-label={`${props.label}. Use the arrow keys.`}
      onKeyDown={move}
      onFocusIn={(event) => enterAt(event.target as HTMLElement)}
    >
      {props.children}
    </div>
  );
}
