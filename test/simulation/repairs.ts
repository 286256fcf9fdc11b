import { isFinalTaskState } from "#sdk/contract/index.js";
import type { World } from "./world.js";

const nameOf = ({ runId, taskId, mapIndex }) => `${runId}/${taskId}/${mapIndex}`;

interface Confirmation {
  /** What its preview listed. */
  changes: { runId: string; taskId: string; mapIndex: number; kind: string; from: string; to: string }[];
  /** The first and last events of the commit that made it. Unset unless it was acknowledged. */
  events?: [number, number];
  refused?: boolean;
}

/** Holds the stored history against the previews of the repairs that were confirmed. */
export class RepairLedger {
  readonly #confirmations: Confirmation[] = [];

  constructor(readonly world: World) {}

  /** The caller notes the answer in what this returns, if one ever comes. */
  sent(changes: Confirmation["changes"]) {
    const confirmation: Confirmation = { changes };
    this.#confirmations.push(confirmation);
    return confirmation;
  }

  /** How many repairs may have changed this task instance. */
  countFor(instance) {
    return this.#confirmations.filter((one) => !one.refused && this.#lists(one, instance)).length;
  }

  check(events) {
    const { world } = this;
    const covers = ({ events }: Confirmation, seq: number) => !events || (events[0] <= seq && seq <= events[1]);
    const states = new Map<string, string>();
    for (const event of events.filter(({ type }) => type === "TASK_STATE")) {
      if (isFinalTaskState(states.get(nameOf(event)) ?? "NONE")) {
        const listed = this.#confirmations.some(
          (one) => !one.refused && covers(one, event.seq) && this.#lists(one, event),
        );
        world.require(listed, `a finished task was changed, and no preview listed it`);
      }
      states.set(nameOf(event), event.state);
    }
    for (const confirmation of this.#confirmations.filter((one) => one.events)) {
      // A task that is new has no event, and nor has one that is as it was.
      for (const change of confirmation.changes.filter(({ from, to }) => from && from !== to)) {
        const made = events.some(
          (event) => covers(confirmation, event.seq) && nameOf(event) === nameOf(change) && event.state === change.to,
        );
        world.require(made || change.kind === "REMAPPED", "a repair did not make a change that its preview listed");
      }
    }
  }

  /** One entry stands for the items that a mapped task gains or loses. */
  #lists({ changes }: Confirmation, instance) {
    return changes.some((change) =>
      change.kind === "REMAPPED"
        ? change.runId === instance.runId && change.taskId === instance.taskId
        : nameOf(change) === nameOf(instance),
    );
  }
}
