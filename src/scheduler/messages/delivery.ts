import type { MessageRow } from "../../store/generated/rows.js";
import type { SchedulerReads } from "../../store/reads/index.js";
import type { Meeting } from "../../store/reads/messages.js";
import type { Parser, Verdict } from "../dispatch/parser.js";
import { onBehalfOf } from "../pass/faults.js";
import type { Pass } from "../pass/pass.js";
import type { RunLoader, RunSnapshot } from "../runs/loader.js";
import type { TaskInstance } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import type { Receives } from "../tasks/receives.js";
import type { XComs } from "../values/xcoms.js";
import { type Inbox, invalidPayload } from "./inbox.js";

const ADDRESSES_PER_STEP = 500;

interface Parts {
  pass: Pass;
  parser: Parser;
  runs: RunTable;
  xcoms: XComs;
  receives: Receives;
  loader: RunLoader;
  inbox: Inbox;
  reads: Pick<SchedulerReads, "messages" | "runs">;
}

/**
 * Gives the oldest message at an address to the oldest wait there. Both are stored first and matched from the store, by
 * one step at a time, and a delivery is one commit: so no order of arrival and no crash loses or repeats one.
 */
export class Delivery {
  #matching = false;
  /** The addresses whose oldest message is with a worker to be parsed. */
  readonly #parsing = new Set<string>();
  /** The addresses whose oldest message must be parsed when there is a worker to do it. */
  readonly #stalled = new Set<string>();

  constructor(private readonly parts: Parts) {}

  /** Finds the meetings that the last leader had not got to, without holding up the start. */
  load(): void {
    const { pass, reads } = this.parts;
    pass.beside(
      undefined,
      () => reads.messages.unmatched(),
      (addresses) => this.#stir(addresses as string[]),
    );
  }

  /** Whether the oldest message at the address has yet to be parsed. */
  awaitsWorker(address: string): boolean {
    return this.#stalled.has(address) || this.#parsing.has(address);
  }

  workersChanged(): void {
    this.#stir(this.#stalled);
    this.#stalled.clear();
  }

  advance(): void {
    const { pass, receives, loader, reads } = this.parts;
    if (this.#matching || receives.stirred.size === 0) return;
    this.#matching = true;
    pass.defer(undefined, async () => {
      const addresses = new Set<string>();
      for (const [key, own] of receives.stirred) {
        if (addresses.size >= ADDRESSES_PER_STEP) break;
        for (const address of own) if (!this.#parsing.has(address)) addresses.add(address);
        receives.stirred.delete(key);
      }
      const meetings = await reads.messages.meetings([...addresses], pass.now);
      const rows = await reads.runs.byIds([...new Set(meetings.map(({ wait }) => wait.runId))]);
      const snapshots = new Map((await loader.snapshots(rows, true)).map((snapshot) => [snapshot.row.id, snapshot]));
      return () => {
        this.#matching = false;
        for (const meeting of meetings) {
          const { runId } = meeting.wait;
          onBehalfOf({ runId }, () => this.#meet(meeting, snapshots.get(runId)));
        }
      };
    });
  }

  #stir(addresses: Iterable<string>): void {
    for (const address of addresses) this.parts.receives.stirred.set(address, new Set([address]));
  }

  #meet({ message, wait, more }: Meeting, snapshot: RunSnapshot | undefined): void {
    const { pass, runs, receives, loader, inbox } = this.parts;
    const [name, key]: [string, string] = [JSON.parse(message.name), JSON.parse(message.key)];
    const run = snapshot && !runs.get(wait.runId)?.deleted ? loader.adopt(snapshot) : undefined;
    const instance = run && receives.waiter(run, wait);
    if (instance && message.unparsed) {
      this.#parse(message, instance, wait.address);
      return;
    }
    if (more || !instance) receives.stir(message.dagKey, name, key);
    if (!instance) pass.work.remove("messageWait", { id: wait.id });
    else {
      inbox.settle(Object.assign(message, { runId: wait.runId, taskId: wait.taskId }), "DELIVERED");
      receives.deliver(instance, { name, key, payload: message.payload });
    }
  }

  /** The waiting run's own code parses the payload. */
  #parse({ id, name, payload }: MessageRow, { run, taskId }: TaskInstance, address: string): void {
    const { parser } = this.parts;
    const { owner, dag, version } = run;
    if (!parser.canParse(run)) {
      this.#stalled.add(address);
      return;
    }
    this.#parsing.add(address);
    const request = { owner, dag, version, schema: "message", name: JSON.parse(name), taskId, input: payload } as const;
    parser.parse(request, (verdict) => this.#parsed(id, address, verdict));
  }

  #parsed(id: string, address: string, verdict: Verdict): void {
    const { pass, xcoms, inbox, reads } = this.parts;
    pass.defer(undefined, async () => {
      const row = await reads.messages.byId(id);
      const expired = (row?.expiresAt ?? 0) <= pass.now;
      return () => {
        // Only now, so that no step of this pass reads the message as it was.
        this.#parsing.delete(address);
        this.#stir([address]);
        if (!row || expired) return;
        if (verdict.status === "parsed")
          pass.work.put("message", Object.assign(row, { payload: xcoms.keep(id, verdict.value), unparsed: null }));
        else
          inbox.settle(
            Object.assign(row, {
              error: JSON.stringify(invalidPayload(JSON.parse(row.name), verdict.message, []).message),
            }),
            "REFUSED",
          );
      };
    });
  }
}
