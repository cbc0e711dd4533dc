// A job's output as it grows. It follows the end, unless the reader has scrolled away from there.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Log } from "../../api";
import { poll } from "../../net/poll";
import { type Answer, jobPath } from "../../net/request";
import { Choices } from "../../parts/choices";
import { Awaited, Card, Empty, type PageProps } from "../../parts/page";
import { changed, withQuery } from "../../route";
import { sentence } from "../../words/amounts";
import { extended, type LogText, NO_TEXT, readable } from "./log-text";

const RUNNING_EVERY_S = 2;
// A network file system can show the last lines late.
const ENDED_EVERY_S = 30;
const STREAMS = { Output: "output", Errors: "error" };

interface Followed {
  log: Log | null;
  text: LogText;
  refusal: string | null;
}

function useLog(id: string, stream: string, every_s: number): Followed {
  const [followed, setFollowed] = useState<Followed>({ log: null, text: NO_TEXT, refusal: null });
  const text = useRef(NO_TEXT);
  useLayoutEffect(() => {
    text.current = NO_TEXT;
  }, [stream]);
  useLayoutEffect(() => {
    const receive = (answer: Answer<Log>) => {
      if (!answer.problem) {
        text.current = answer.value.missing === null ? extended(text.current, answer.value) : NO_TEXT;
        setFollowed({ log: answer.value, text: text.current, refusal: null });
      } else if (answer.problem.trouble === "refused") {
        setFollowed({ log: null, text: NO_TEXT, refusal: answer.problem.text });
      }
    };
    return poll(() => withQuery(`${jobPath(id)}/log`, { stream, offset: text.current.next_offset }), every_s, receive);
  }, [id, stream, every_s]);
  return followed;
}

function Lines({ text }: { text: LogText }) {
  const box = useRef<HTMLPreElement>(null);
  const shownHeight = useRef(0);
  useLayoutEffect(() => {
    if (!box.current) return;
    const { scrollTop, clientHeight, scrollHeight } = box.current;
    if (scrollTop + clientHeight >= shownHeight.current - 8) box.current.scrollTop = scrollHeight;
    shownHeight.current = scrollHeight;
  }, [text]);
  return (
    <pre ref={box} class="log" tabIndex={0} role="region" aria-label="The log's text">
      {text.pieces.map((piece) => (
        <span key={piece.key}>{piece.text}</span>
      ))}
      <span>{readable(text.unfinished)}</span>
    </pre>
  );
}

function Body({ followed: { log, text, refusal }, isOver }: { followed: Followed; isOver: boolean }) {
  if (!log) return <Awaited refusal={refusal} />;
  if (log.missing !== null) return <Empty>{sentence(log.missing)}</Empty>;
  const isBlank = text.pieces.length === 0 && text.unfinished === "";
  return (
    <>
      {isBlank ? (
        <Empty>{isOver ? "The job wrote nothing here." : "Nothing is written yet."}</Empty>
      ) : (
        <Lines key={log.path} text={text} />
      )}
      <p class="note">
        {text.isCut && "The end of "}
        <code>{log.path}</code>
      </p>
    </>
  );
}

export function LogCard({ site, route, id, isOver }: PageProps & { id: string; isOver: boolean }) {
  const stream = route.query.stream === STREAMS.Errors ? STREAMS.Errors : STREAMS.Output;
  const followed = useLog(id, stream, isOver ? ENDED_EVERY_S : Math.min(site.refresh_s, RUNNING_EVERY_S));
  const streams = Object.entries(STREAMS).map(([text, each]) => ({
    text,
    href: changed(route, { stream: each }),
    chosen: each === stream,
  }));
  const hasChoice = stream === STREAMS.Errors || followed.log?.has_error_file;
  return (
    <Card id="log" title={isOver ? "Log" : "Live log"} side={hasChoice && <Choices label="File" choices={streams} />}>
      <Body followed={followed} isOver={isOver} />
    </Card>
  );
}
