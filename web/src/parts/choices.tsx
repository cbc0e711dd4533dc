// Controls that are links, so that what was chosen is in the address.

import { changed, type Route } from "../route";
import { number } from "../words/amounts";
import { duration } from "../words/times";

export interface Choice {
  text: string;
  href: string;
  chosen: boolean;
}

export function Choices({ label, choices }: { label: string; choices: Choice[] }) {
  return (
    <nav class="choices" aria-label={label}>
      {choices.map(({ text, href, chosen }) => (
        <a href={href} aria-current={chosen ? "true" : undefined}>
          {text}
        </a>
      ))}
    </nav>
  );
}

export function Spans({ route, spans_s, chosen_s }: { route: Route; spans_s: readonly number[]; chosen_s: number }) {
  const choices = spans_s.map((span) => ({
    text: duration(span),
    href: changed(route, { span }),
    chosen: span === chosen_s,
  }));
  return <Choices label="Span of time" choices={choices} />;
}

export function Pager(props: { route: Route; from: number; shown: number; page: number; more: boolean; of: string }) {
  const { route, from, shown, more } = props;
  if (from === 0 && !more) return null;
  return (
    <nav class="pager" aria-label="Pages">
      <span>{shown > 0 && `${number(from + 1)} to ${number(from + shown)} of ${props.of}`}</span>
      {from > 0 && (
        <a key="previous" class="button" href={changed(route, { from: from > props.page ? from - props.page : null })}>
          Previous
        </a>
      )}
      {more && (
        <a key="next" class="button" href={changed(route, { from: from + shown })}>
          Next
        </a>
      )}
    </nav>
  );
}
