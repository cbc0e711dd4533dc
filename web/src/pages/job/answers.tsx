// What `allot why`, `allot doctor` and `allot fit` say of a job.

import type { Doctor, Fit, Site, Why } from "../../api";
import { useLive } from "../../net/poll";
import { jobPath } from "../../net/request";
import { Command } from "../../parts/command";
import { Badge } from "../../parts/marks";
import { Awaited, Card, Gaps } from "../../parts/page";
import type { Phase } from "../../words/states";

// These take more work than a page does, and change seldom.
const WHY_EVERY_S = 20;
const ENDED_EVERY_S = 60;

const VERDICTS: Record<Doctor["verdict"], { phase: Phase; text: string }> = {
  healthy: { phase: "done", text: "Healthy" },
  suspect: { phase: "waiting", text: "Suspect" },
  failed: { phase: "failed", text: "Failed" },
};

/** What is to be typed is between backticks, or is an option. */
function Prose({ text }: { text: string }) {
  return text
    .split(/(`[^`]+`|\B--[a-z][\w=:-]*\w)/)
    .map((part, place) => (place % 2 === 1 ? <code class="word">{part.replaceAll("`", "")}</code> : part));
}

/** The first sentence is the answer, and the others are its reasons. */
function Explanation({ text }: { text: string }) {
  const [first = "", ...rest] = text.split(/(?<=\.) (?=[A-Z0-9])/);
  return (
    <>
      <p class="gist">
        <Prose text={first} />
      </p>
      <ul class="points">
        {rest.map((each) => (
          <li>
            <Prose text={each} />
          </li>
        ))}
      </ul>
    </>
  );
}

export function WhyCard({ site, id, reason }: { site: Site; id: string; reason: string | null }) {
  const { value: why, refusal } = useLive<Why>(`${jobPath(id)}/why`, Math.max(site.refresh_s, WHY_EVERY_S), reason);
  return (
    <Card id="why" title="Why it waits">
      {why ? <Explanation text={why.explanation} /> : <Awaited refusal={refusal} />}
      {[...(why?.suggestions ?? []), ...(why?.next_steps ?? [])].map(({ text, command }) => (
        <div class="advice">
          <p>
            <Prose text={text} />
          </p>
          <Command text={command} />
        </div>
      ))}
      <Gaps gaps={why?.gaps} />
    </Card>
  );
}

export function DoctorCard({ id }: { id: string }) {
  const { value: doctor, refusal } = useLive<Doctor>(`${jobPath(id)}/doctor`, ENDED_EVERY_S);
  return (
    <Card id="doctor" title="How it went" side={doctor && <Badge {...VERDICTS[doctor.verdict]} />}>
      {doctor ? <p>{doctor.summary}</p> : <Awaited refusal={refusal} />}
      {doctor?.findings.map((finding) => (
        <div class={`advice ${finding.kind === "failure" ? "failed" : ""}`}>
          <p class="gist">
            <Prose text={finding.cause} /> {finding.tasks && <span class="faint">Tasks {finding.tasks}</span>}
          </p>
          {finding.evidence && <p class="evidence">{finding.evidence}</p>}
          <p>
            <Prose text={finding.remedy} />
          </p>
          <Command text={finding.command} />
        </div>
      ))}
      <Gaps gaps={doctor?.gaps} />
    </Card>
  );
}

export function FitCard({ id }: { id: string }) {
  const { value: fit, refusal } = useLive<Fit>(`${jobPath(id)}/fit`, ENDED_EVERY_S);
  const confidence = fit && fit.confidence !== "none" && <span class="faint">Confidence: {fit.confidence}</span>;
  return (
    <Card id="fit" title="What to ask for next time" side={confidence}>
      {fit ? (
        <>
          <Explanation text={fit.explanation} />
          <Command text={fit.command ?? fit.options.join(" ")} />
          <Gaps gaps={fit.gaps} />
        </>
      ) : (
        <Awaited refusal={refusal} />
      )}
    </Card>
  );
}
