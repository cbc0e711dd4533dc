// Makes every poll ask now, when there is reason to think that the answers have changed.

const listeners = new Set<() => void>();

export function askAgain() {
  for (const listener of listeners) listener();
}

/** Gives the function that stops listening. */
export function onAskAgain(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

addEventListener("online", askAgain);
document.addEventListener("visibilitychange", askAgain);
