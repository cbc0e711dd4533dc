// The secret arrives once, as "#secret=...", and from then on is only in the browser's storage.

import { askAgain } from "./wake";

// Several dashboards may share an origin behind one proxy.
const KEY = `allot-secret:${location.pathname}`;

// For a browser that refuses storage, as some do in a frame.
let unstored: string | null = null;

export function secret(): string | null {
  try {
    return unstored ?? localStorage.getItem(KEY);
  } catch {
    return null;
  }
}

/** Takes the secret, or the whole link. False if the text cannot be either. */
export function keepSecret(text: string): boolean {
  const given = text.trim().replace(/^.*#secret=/, "");
  if (!/^[!-~]{1,512}$/.test(given)) return false;
  try {
    localStorage.setItem(KEY, given);
  } catch {
    unstored = given;
  }
  askAgain();
  return true;
}

function takeFromAddress() {
  const { hash } = location;
  if (!hash.startsWith("#secret=")) return;
  history.replaceState(null, "", "#/");
  keepSecret(hash);
}

/** Call before anything else reads the address. */
export function watchForSecret() {
  takeFromAddress();
  addEventListener("hashchange", takeFromAddress);
  addEventListener("storage", askAgain); // the link was opened in another tab
}
