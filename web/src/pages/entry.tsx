// For a browser that lacks the secret.

import { useRef, useState } from "preact/hooks";
import { keepSecret, secret } from "../net/secret";
import { Command } from "../parts/command";
import { Card, Lead, useTitle } from "../parts/page";

export function EntryPage() {
  const input = useRef<HTMLInputElement>(null);
  const [tried, setTried] = useState(false);
  useTitle("allot");

  const submit = (event: Event) => {
    event.preventDefault();
    keepSecret(input.current?.value ?? "");
    setTried(true);
  };
  return (
    <div class="entry">
      <Lead title="Private dashboard">
        {secret() === null
          ? "You need its secret link to get in."
          : "The secret that this browser has is not the right one."}
      </Lead>
      <Card id="entry" title="How to get in">
        <p>A dashboard acts as the user who started it. To start your own, type this on the cluster:</p>
        <Command text="allot web" />
        <p>It prints a link. Open that, or paste it here to go on to the page that you asked for.</p>
        <form onSubmit={submit}>
          <input ref={input} type="password" aria-label="Secret link" autocomplete="off" required />
          <button class="primary">Open</button>
        </form>
        <p class="note" role="status">
          {tried && "If this page stays, that was not the link of this dashboard."}
        </p>
      </Card>
    </div>
  );
}
