// What a job used on a node, against what it has there.

import type { Job } from "../../api";
import { Choices } from "../../parts/choices";
import { Card, Empty } from "../../parts/page";
import { Plot } from "../../parts/plot";
import { COUNT, MEMORY, type Unit } from "../../parts/plot-options";
import { changed, type Route } from "../../route";
import { hasEnded } from "../../words/states";

function UsePlot(props: { title: string; unit: Unit; times: number[]; used: number[]; has: number }) {
  const { title, unit, times, used, has } = props;
  return (
    <Plot
      title={title}
      note={`peak ${unit.words(used.reduce((a, b) => Math.max(a, b), 0))}`}
      unit={unit}
      times={times}
      series={[
        { label: "Asked for", values: has > 0 ? times.map(() => has) : [], colour: "running", look: "dashed" },
        { label: "In use", values: used, colour: "done", look: "area" },
      ]}
    />
  );
}

export function SamplesCard({ route, details }: { route: Route; details: Job }) {
  const measured = details.samples.filter(({ times }) => times.length > 1);
  const shown = measured.find(({ node }) => node === route.query.node) ?? measured[0];
  const nodes = measured.map(({ node }) => ({
    text: node,
    href: changed(route, { node }),
    chosen: node === shown?.node,
  }));
  return (
    <Card
      id="samples"
      title="Use against the request"
      side={nodes.length > 1 && <Choices label="Node" choices={nodes} />}
    >
      {shown ? (
        <div class="plots">
          <UsePlot
            title="Memory"
            unit={MEMORY}
            times={shown.times}
            used={shown.memory_mib}
            has={shown.has.memory_mib}
          />
          <UsePlot title="CPUs" unit={COUNT} times={shown.times} used={shown.busy_cpus} has={shown.has.cpus} />
          {shown.busy_gpus && (
            <UsePlot title="GPUs" unit={COUNT} times={shown.times} used={shown.busy_gpus} has={shown.has.gpus} />
          )}
        </div>
      ) : (
        <Empty>
          {hasEnded(details.job.state)
            ? "Too few samples were taken to plot."
            : "Too few samples have been taken to plot yet."}
        </Empty>
      )}
    </Card>
  );
}
