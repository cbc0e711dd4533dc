// Shows the aria-label of whatever has the class "tip", under the pointer or with the focus.

import { useLayoutEffect, useRef, useState } from "preact/hooks";

const MARGIN_PX = 8;
const EVENTS = ["pointerover", "focusin", "focusout", "keydown", "hashchange", "scroll"];

function subjectAfter(event: Event): Element | null {
  const isKeyboard = event.type === "keydown" || event.type === "scroll";
  if (event instanceof KeyboardEvent && event.key === "Escape") return null;
  if (isKeyboard) return document.querySelector(".tip:focus-visible");
  return event.type !== "focusout" && event.target instanceof Element ? event.target.closest(".tip") : null;
}

function place(tooltip: HTMLElement, subject: Element) {
  const box = subject.getBoundingClientRect();
  const rightmost = document.documentElement.clientWidth - tooltip.offsetWidth - MARGIN_PX;
  const above = box.top - tooltip.offsetHeight - MARGIN_PX;
  tooltip.style.left = `${Math.max(MARGIN_PX, Math.min(box.left, rightmost))}px`;
  tooltip.style.top = `${above > 0 ? above : box.bottom + MARGIN_PX}px`;
}

export function Tooltip() {
  const tooltip = useRef<HTMLDivElement>(null);
  // In an object, so that every event places it anew.
  const [{ subject }, show] = useState<{ subject: Element | null }>({ subject: null });

  useLayoutEffect(() => {
    const follow = (event: Event) => show({ subject: subjectAfter(event) });
    for (const name of EVENTS) addEventListener(name, follow, { passive: true });
    return () => EVENTS.forEach((name) => removeEventListener(name, follow));
  }, []);
  useLayoutEffect(() => {
    if (tooltip.current && subject) place(tooltip.current, subject);
  });

  return (
    subject && (
      <div ref={tooltip} class="tooltip" aria-hidden="true">
        {subject.getAttribute("aria-label")}
      </div>
    )
  );
}
