// The frame around the pages, and which page an address means.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Site } from "./api";
import { type Connection, useConnection } from "./net/connection";
import { useLive } from "./net/poll";
import { ClusterPage } from "./pages/cluster/page";
import { EntryPage } from "./pages/entry";
import { JobPage } from "./pages/job/page";
import { JobsPage } from "./pages/jobs";
import { NodePage } from "./pages/node";
import { PlanPage } from "./pages/plan/page";
import { UsagePage } from "./pages/usage";
import { Awaited, DeadEnd, type PageProps } from "./parts/page";
import { Tooltip } from "./parts/tooltip";
import { partsOf, type Route, useRoute } from "./route";
import { sentence } from "./words/amounts";
import { exactClock } from "./words/times";

const SITE_REFRESH_S = 60;

const TABS = [
  { text: "Cluster", href: "#/", paths: /^\/($|node\/)/, public: true },
  { text: "Plan", href: "#/plan", paths: /^\/plan/, public: true },
  { text: "My jobs", href: "#/jobs", paths: /^\/job/, public: false },
  { text: "Usage", href: "#/usage", paths: /^\/usage/, public: false },
];

function pageFor(props: PageProps): ComponentChildren {
  const [page = "cluster", subject, ...rest] = partsOf(props.route) ?? ["unknown"];
  if (props.site.public && ["jobs", "job", "usage"].includes(page)) {
    return <DeadEnd title="Not public">This is the public status page, which shows nobody's jobs or usage.</DeadEnd>;
  }
  if (subject === undefined) {
    if (page === "cluster") return <ClusterPage {...props} />;
    if (page === "plan") return <PlanPage {...props} />;
    if (page === "jobs") return <JobsPage {...props} />;
    if (page === "usage") return <UsagePage {...props} />;
  } else if (rest.length === 0) {
    if (page === "job") return <JobPage key={subject} id={subject} {...props} />;
    if (page === "node") return <NodePage key={subject} name={subject} {...props} />;
  }
  return <DeadEnd title="Not found">There is no page at this address.</DeadEnd>;
}

function TopBar({ site, route }: { site: Site | null; route: Route }) {
  const tabs = site ? TABS.filter((tab) => tab.public || !site.public) : [];
  return (
    <header class="top">
      <div>
        <span class="site">
          <img src="icon.svg" alt="" width={18} height={18} />
          <strong>{site?.name ?? "allot"}</strong>
          {site?.engine === "slurm" && <span class="faint">on Slurm</span>}
        </span>
        <nav aria-label="Main">
          {tabs.map(({ text, href, paths }) => (
            <a key={href} href={href} aria-current={paths.test(route.path) ? "page" : undefined}>
              {text}
            </a>
          ))}
        </nav>
        <span class="who">{site && (site.public ? "Public status" : site.user)}</span>
      </div>
    </header>
  );
}

function Banner({ connection: { lost, good_time } }: { connection: Connection }) {
  return (
    <div class="banner" role="alert">
      {lost && (
        <p>
          <strong>{lost.trouble === "server" ? "Connection lost." : "The cluster cannot be reached."}</strong>{" "}
          {sentence(lost.text)} {good_time !== null && `What you see is from ${exactClock(good_time)}. `}
          This page keeps trying.
        </p>
      )}
    </div>
  );
}

/** Does what a browser does for a new page: starts at the top, where the keyboard and a screen reader go on. */
function useFreshStart(path: string) {
  const main = useRef<HTMLElement>(null);
  const shown = useRef(path);
  useLayoutEffect(() => {
    if (shown.current === path) return;
    shown.current = path;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [path]);
  return main;
}

export function App() {
  const route = useRoute();
  const connection = useConnection();
  const { value: site, refusal } = useLive<Site>("site", SITE_REFRESH_S);
  const main = useFreshStart(route.path);
  return (
    <>
      <TopBar site={connection.locked ? null : site} route={route} />
      <Banner connection={connection} />
      <main ref={main} tabIndex={-1} class={connection.lost ? "stale" : undefined}>
        {connection.locked ? <EntryPage /> : site ? pageFor({ site, route }) : <Awaited refusal={refusal} />}
        {site?.support && <p class="support">Questions? Ask {site.support}</p>}
      </main>
      <Tooltip />
    </>
  );
}
