// The end of a log, gathered from the pieces that the server sends.

import type { Log } from "../../api";

const MOST_CHARACTERS = 512 * 1024;

export interface LogText {
  /** Whole lines. A piece never changes, so that a selection in it survives the next one's arrival. */
  pieces: { key: number; text: string }[];
  /** What follows the last line end, as it came. */
  unfinished: string;
  /** The file has more before this. */
  isCut: boolean;
  next_offset: number | null;
  attempt: number | null;
}

export const NO_TEXT: LogText = { pieces: [], unfinished: "", isCut: false, next_offset: null, attempt: null };

/** Without a terminal's colours, and with only the last state of a progress bar. */
export function readable(text: string): string {
  const lines = text.replace(/\u001b\[[0-9;?]*[A-Za-z]/g, "").split("\n");
  return lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");
}

export function extended(known: LogText, log: Log): LogText {
  if (known.attempt !== null && known.attempt !== log.attempt) return NO_TEXT;
  const old = log.offset === known.next_offset ? known : { ...NO_TEXT, isCut: log.offset > 0 };
  if (old === known && log.text === "") return known;

  const text = old.unfinished + log.text;
  const end = text.lastIndexOf("\n") + 1;
  const pieces = end > 0 ? [...old.pieces, { key: log.next_offset, text: readable(text.slice(0, end)) }] : old.pieces;
  let room = MOST_CHARACTERS;
  const firstKept = pieces.findLastIndex((piece) => (room -= piece.text.length) < 0) + 1;
  return {
    pieces: pieces.slice(firstKept),
    unfinished: text.slice(end).slice(-MOST_CHARACTERS),
    isCut: old.isCut || firstKept > 0,
    next_offset: log.next_offset,
    attempt: log.attempt,
  };
}
