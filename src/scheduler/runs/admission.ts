import type { RunReads } from "../../store/reads/runs.js";
import { blame } from "../pass/faults.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun } from "../state/active-run.js";
import type { Abandoned } from "./abandoned.js";
import type { RunLifecycle } from "./lifecycle.js";
import type { RunLoader } from "./loader.js";
import { comparePlaces, type RunLimit, type RunQueue, runPrecedes } from "./run-queue.js";
import { HEAD_LENGTH, type RunQueues } from "./run-queues.js";

/** Keeps a pass short when a catch-up or a backlog could start without end. */
const STARTS_PER_PASS = 1_000;

interface Parts {
  pass: Pass;
  queues: RunQueues;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  abandoned: Abandoned;
  reads: RunReads;
}

/** Decides which queued run starts next, under the limits on active runs. */
export class Admission {
  #startsLeft = 0;

  constructor(private readonly parts: Parts) {}

  newPass(): void {
    this.#startsLeft = STARTS_PER_PASS;
  }

  /** Starts what may start. True if any run changed. */
  admit(): boolean {
    const { loosened } = this.parts.queues;
    const before = this.#startsLeft;
    for (const limit of [...loosened]) {
      if (this.#startsLeft === 0) break;
      let more = true;
      try {
        while (this.#startsLeft > 0 && more) {
          more = this.#startOne(limit) || this.#makeRoom(limit);
          if (more) this.#startsLeft--;
        }
      } catch (error) {
        throw blame({ dagKey: limit.dagKey }, error);
      }
      // One that is not done goes to the back, behind the DAGs that have not had their turn.
      loosened.delete(limit);
      if (more) loosened.add(limit);
    }
    return this.#startsLeft < before;
  }

  #startOne(limit: RunLimit): boolean {
    const { queues, lifecycle, abandoned } = this.parts;
    if (limit.room <= 0) return false;
    const queue = limit.open.peek();
    if ((limit.producersTurn || !queue) && limit.produce?.()) {
      limit.producersTurn = false;
      return true;
    }
    const run = queue && this.#first(queue);
    if (!queue || !run) return false;
    try {
      if (abandoned.cancelIfDue(run)) return true;
      queue.head.shift();
      queues.buffer(run, false);
      limit.producersTurn = true;
      queues.occupy(run, queue);
      lifecycle.start(run);
      return true;
    } catch (error) {
      throw blame(run.owner, error);
    }
  }

  /** A run that waits for an earlier one gives up its slot to an earlier one, or clearing the past would deadlock. */
  #makeRoom(limit: RunLimit): boolean {
    if (limit.parked.size === 0 || limit.room < 0 || limit.allowed().runs === 0) return false;
    let yielding: ActiveRun | undefined;
    for (const run of limit.parked) {
      const own = this.parts.queues.slotOf(run);
      const rivals = [own?.room === 0 ? own : undefined, limit.room === 0 ? limit.open.peek() : undefined];
      const overtaken = rivals.some((queue) => {
        const first = queue?.waiting && comparePlaces(queue.first, run.row) <= 0 ? this.#first(queue) : undefined;
        return first && runPrecedes(first, run);
      });
      if (overtaken && run.busy === 0 && (!yielding || runPrecedes(yielding, run))) yielding = run;
    }
    if (!yielding) return false;
    limit.producersTurn = false;
    this.parts.lifecycle.requeue(yielding);
    return true;
  }

  /** The queue's first run if it is in memory. Otherwise it will be in the next pass. */
  #first(queue: RunQueue): ActiveRun | undefined {
    if (queue.head.length === 0 && !queue.refilling) this.#refill(queue);
    return queue.head[0];
  }

  #refill(queue: RunQueue): void {
    const { pass, queues, loader, reads } = this.parts;
    const { dagKey } = queue.limit;
    queue.refilling = true;
    pass.defer({ dagKey }, async () => {
      const room = Math.max(1, Math.min(queue.room, queue.limit.room));
      const count = Math.min(HEAD_LENGTH, queues.full ? room : Math.max(room, queue.key ? 8 : 64));
      const rows = await reads.queued(dagKey, queue.key, count + 1);
      const snapshots = await loader.snapshots(rows.slice(0, count), false);
      queue.restFrom = rows[count] && { queueRank: rows[count].queueRank, logicalDate: rows[count].logicalDate };
      return () => {
        queue.refilling = false;
        queue.head = snapshots
          .map((snapshot) => loader.adopt(snapshot))
          .filter(({ row }) => row.queueKey === queue.key);
        for (const run of queue.head) queues.buffer(run, true);
        queues.review(queue);
      };
    });
  }
}
