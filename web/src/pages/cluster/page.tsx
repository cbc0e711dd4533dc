// How busy is the cluster?

import type { Cluster } from "../../api";
import { useLive } from "../../net/poll";
import { HistoryCard } from "../../parts/history";
import { AllocationTiles, Tile } from "../../parts/marks";
import { Lead, Page, type PageProps, useTitle } from "../../parts/page";
import { count, number, percent, shareOf } from "../../words/amounts";
import { isOutOfService } from "../../words/states";
import { NodeMap } from "./node-map";
import { Queue } from "./queue";

function answer({ total, allocated, running_jobs, pending_jobs }: Cluster): string {
  const waiting = pending_jobs > 0 ? count(pending_jobs, "job waits", "jobs wait") : "nothing waits";
  if (running_jobs === 0) return `No job is running, and ${waiting}.`;
  const share = percent(shareOf(allocated.cpus, total.cpus));
  return `${count(running_jobs, "job is", "jobs are")} running on ${share} of the CPUs, and ${waiting}.`;
}

function NodeTile({ nodes }: Pick<Cluster, "nodes">) {
  const serving = nodes.filter((node) => !isOutOfService(node.state)).length;
  return (
    <Tile
      name="Nodes in service"
      figure={number(serving)}
      detail={`of ${number(nodes.length)}`}
      share={shareOf(serving, nodes.length)}
      kind="done"
    />
  );
}

export function ClusterPage({ site, route }: PageProps) {
  useTitle(site.name);
  return (
    <Page title="Cluster" live={useLive<Cluster>("cluster", site.refresh_s)}>
      {(cluster) => (
        <>
          <Lead title="Cluster">{answer(cluster)}</Lead>
          <div class="tiles">
            <AllocationTiles allocated={cluster.allocated} total={cluster.total} />
            <NodeTile nodes={cluster.nodes} />
          </div>
          <NodeMap cluster={cluster} />
          <HistoryCard site={site} route={route} />
          <Queue site={site} route={route} cluster={cluster} />
        </>
      )}
    </Page>
  );
}
