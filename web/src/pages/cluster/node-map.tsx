// Every node, by partition and switch. The more nodes there are, the less each one shows.

import type { Cluster, NodeCell, NodeState, PartitionMap } from "../../api";
import { ArrowKeys } from "../../parts/arrow-keys";
import { Bar } from "../../parts/marks";
import { Card, Empty } from "../../parts/page";
import { nodeLink, planLink } from "../../route";
import { count, extent, number, percent, shareOf, sum } from "../../words/amounts";
import { NODE_STATES, nodeStateText } from "../../words/states";
import { duration } from "../../words/times";

type Size = "named" | "medium" | "small";

function sizeFor(partitions: PartitionMap[]): Size {
  const cells = sum(partitions.flatMap(({ switches }) => switches.map(({ nodes }) => nodes.length)));
  return cells <= 72 ? "named" : cells <= 400 ? "medium" : "small";
}

function Cell({ node, size }: { node: NodeCell; size: Size }) {
  const { name, state, cpus, allocated_cpus } = node;
  const isServing = state === "idle" || state === "mixed" || state === "allocated";
  return (
    <a
      class={`node tip ${state}`}
      href={nodeLink(name)}
      tabIndex={-1}
      style={{ "--share": extent(shareOf(allocated_cpus, cpus)) }}
      aria-label={`${name}\n${nodeStateText(state, allocated_cpus)}: ${allocated_cpus} of ${count(cpus, "CPU")} allocated`}
    >
      {size === "named" && (
        <>
          <span class={`swatch ${state}`} />
          <strong>{name}</strong>
          <span class="faint">{isServing ? `${allocated_cpus} of ${cpus}` : nodeStateText(state, allocated_cpus)}</span>
        </>
      )}
    </a>
  );
}

function PartitionFacts({ partition }: { partition: PartitionMap }) {
  const share = shareOf(partition.allocated.cpus, partition.total.cpus);
  const limit = partition.max_time_s === null ? null : `up to ${duration(partition.max_time_s)}`;
  return (
    <div class="about">
      <h3>
        <a href={planLink(partition.name)}>{partition.name}</a>{" "}
        <span class="faint">{[partition.default && "default", limit].filter(Boolean).join(", ")}</span>
      </h3>
      <Bar share={share} />
      <p>
        {percent(share)} of {count(partition.total.cpus, "CPU")}
        {partition.total.gpus > 0 && `, ${partition.allocated.gpus} of ${count(partition.total.gpus, "GPU")}`}
      </p>
      <p>
        {number(partition.running_jobs)} running, {number(partition.pending_jobs)} waiting
      </p>
    </div>
  );
}

function Partition({ partition, nodes, size }: { partition: PartitionMap; nodes: NodeCell[]; size: Size }) {
  return (
    <div class="partition">
      <PartitionFacts partition={partition} />
      <ArrowKeys class={`switches ${size}`} label={`Nodes of ${partition.name}`}>
        {partition.switches.map((group) => (
          <div key={group.name ?? ""} class="switch">
            {group.name !== null && <h4>{group.name}</h4>}
            <div class="nodes">
              {group.nodes
                .flatMap((place) => nodes[place] ?? [])
                .map((node) => (
                  <Cell key={node.name} node={node} size={size} />
                ))}
            </div>
          </div>
        ))}
      </ArrowKeys>
    </div>
  );
}

function StateLegend({ nodes }: { nodes: NodeCell[] }) {
  return (
    <ul class="legend">
      {(Object.keys(NODE_STATES) as NodeState[]).map((state) => {
        const amount = nodes.filter((node) => node.state === state).length;
        return (
          amount > 0 && (
            <li key={state}>
              <span class={`swatch ${state}`} />
              <strong>{number(amount)}</strong> {NODE_STATES[state]}
            </li>
          )
        );
      })}
    </ul>
  );
}

export function NodeMap({ cluster: { nodes, partitions } }: { cluster: Cluster }) {
  const size = sizeFor(partitions);
  return (
    <Card id="map" title="Nodes" side={<StateLegend nodes={nodes} />}>
      {partitions.map((partition) => (
        <Partition key={partition.name} partition={partition} nodes={nodes} size={size} />
      ))}
      {partitions.length === 0 && <Empty>There is no partition that you can see.</Empty>}
    </Card>
  );
}
