// Hold, release, and cancel after asking.

import { useRef, useState } from "preact/hooks";
import type { Action, JobGroup } from "../../api";
import { jobPath, request } from "../../net/request";
import { askAgain } from "../../net/wake";
import { sentence } from "../../words/amounts";

const DONE: Record<Action, string> = { cancel: "Cancelled.", hold: "Put on hold.", release: "Released." };

export function Actions({ id, job, actions }: { id: string; job: JobGroup; actions: Action[] }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [isBusy, setBusy] = useState(false);
  const [outcome, setOutcome] = useState<{ text: string; failed: boolean } | null>(null);

  const act = async (action: Action) => {
    if (isBusy) return;
    setBusy(true);
    const { problem } = await request(`${jobPath(id)}/${action}`, "POST");
    setOutcome({ text: problem ? sentence(problem.text) : DONE[action], failed: problem !== undefined });
    setBusy(false);
    askAgain();
  };
  const confirm = () => {
    dialog.current?.close();
    void act("cancel");
  };
  // One button does both, and so keeps the focus. Only an array can offer both at once.
  const holding = actions.filter((action) => action !== "cancel");
  return (
    <div class="actions">
      <p role="status" class={outcome?.failed ? "failure" : "faint"}>
        {outcome?.text}
      </p>
      {holding.map((action, place) => (
        <button key={place} type="button" aria-disabled={isBusy} onClick={() => void act(action)}>
          {action === "hold" ? "Hold" : "Release"}
        </button>
      ))}
      {actions.includes("cancel") && (
        <button type="button" class="danger" aria-disabled={isBusy} onClick={() => dialog.current?.showModal()}>
          Cancel…
        </button>
      )}
      <dialog ref={dialog} aria-labelledby="cancel-title">
        <h2 id="cancel-title">Cancel job {id}?</h2>
        <p>
          This ends {job.tasks && "every task of "}
          <bdi class="name">{job.name}</bdi> for good. What it has not saved is lost.
        </p>
        <div class="actions">
          <button type="button" onClick={() => dialog.current?.close()}>
            Keep it
          </button>
          <button type="button" class="danger primary" onClick={confirm}>
            Cancel the job
          </button>
        </div>
      </dialog>
    </div>
  );
}
