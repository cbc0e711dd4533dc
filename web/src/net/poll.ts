// Keeps answers fresh. A poll has one request out at a time, and rests while its page is hidden.

import { useLayoutEffect, useState } from "preact/hooks";
import { forget, report } from "./connection";
import { type Answer, request } from "./request";
import { onAskAgain } from "./wake";

const RETRY_S = 3;

/** Asks for `path()` until the function that it gives is called. After that, `receive` hears nothing more. */
export function poll<T>(path: () => string, every_s: number, receive: (answer: Answer<T>) => void): () => void {
  const id = Symbol();
  let timer: number | undefined;
  let state: "resting" | "asking" | "outdated" | "stopped" = "resting";

  function settle(answer: Answer<T>) {
    if (state === "stopped") return;
    report(id, answer.problem);
    receive(answer);
    const lost = answer.problem?.trouble === "server" || answer.problem?.trouble === "cluster";
    const pause_s = state === "outdated" ? 0 : lost ? Math.min(every_s, RETRY_S) : every_s;
    state = "resting";
    timer = setTimeout(wake, pause_s * 1000);
  }

  function ask() {
    clearTimeout(timer);
    state = "asking";
    void request<T>(path()).then(settle);
  }

  function wake() {
    if (document.hidden) return;
    if (state === "resting") ask();
    else if (state === "asking") state = "outdated";
  }

  const stopListening = onAskAgain(wake);
  ask();
  return () => {
    state = "stopped";
    clearTimeout(timer);
    stopListening();
    forget(id);
  };
}

export interface Live<T> {
  /** The latest answer. It stays while the server is lost, and while a new path is on its way. */
  value: T | null;
  /** Why the server refuses this path. */
  refusal: string | null;
}

/** Asks at once when `path` or `occasion` changes. */
export function useLive<T>(path: string, every_s: number, occasion?: string | null): Live<T> {
  const [live, setLive] = useState<Live<T>>({ value: null, refusal: null });
  useLayoutEffect(() => {
    const receive = (answer: Answer<T>) => {
      if (!answer.problem) setLive({ value: answer.value, refusal: null });
      else if (answer.problem.trouble === "refused") setLive({ value: null, refusal: answer.problem.text });
    };
    return poll(() => path, every_s, receive);
  }, [path, every_s, occasion]);
  return live;
}
