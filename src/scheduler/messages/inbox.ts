import {
  clampInstant,
  DagwireError,
  type JsonText,
  LIMITS,
  Name,
  parseWith,
  type StoredValue,
} from "../../../sdk/contract/index.js";
import type { MessageRow } from "../../store/generated/rows.js";
import type { MessageReads } from "../../store/reads/messages.js";
import type { Version } from "../../store/versions.js";
import type { Catalog } from "../catalog/catalog.js";
import type { DagState } from "../catalog/dag-state.js";
import type { Hosts } from "../catalog/hosts.js";
import { compileSchema } from "../catalog/json-schema.js";
import { EarliestTimer } from "../pass/earliest-timer.js";
import type { Pass, Soon } from "../pass/pass.js";
import type { RunTable } from "../state/run-table.js";
import { addressOf, type Receives } from "../tasks/receives.js";
import type { Caller, SentMessage } from "../types.js";
import type { XComs } from "../values/xcoms.js";

const DEFAULT_KEEP_MS = 7 * 86_400_000;
const EXPIRIES_PER_STEP = 500;

/** A message whose payload has been checked, unless a worker has yet to parse it. */
export interface CheckedMessage {
  dagId: string;
  name: string;
  key: string;
  payload: StoredValue | DagwireError;
  unparsed: boolean;
  idempotencyKey?: string;
  keepMs?: number;
}

/** The task of a version that says what a message must look like. */
export interface Receiver {
  version: Version;
  taskId: string;
  schema?: Parameters<typeof compileSchema>[0];
  parsedByWorker?: true;
}

interface Parts {
  pass: Pass;
  catalog: Catalog;
  hosts: Hosts;
  runs: RunTable;
  xcoms: XComs;
  receives: Receives;
  reads: MessageReads;
}

export function invalidPayload(name: string, problem: string, path: string[]): DagwireError {
  const message = `Invalid payload for the message "${name}": ${problem.replace(/^The payload is invalid: |\.$/g, "")}.`;
  return new DagwireError("INVALID_INPUT", message, { path: ["payload", ...path] });
}

/** The payload with its defaults filled in, as far as the server can check it. */
export function checkPayload(name: string, { schema, parsedByWorker }: Receiver, text: JsonText): JsonText {
  if (!schema || parsedByWorker) return text;
  const payload: unknown = JSON.parse(text);
  const fault = compileSchema(schema, "The message's schema")(payload);
  if (fault) throw invalidPayload(name, fault.message, fault.path);
  return JSON.stringify(payload);
}

export function receiverIn(version: Version, name: string): Receiver | undefined {
  for (const { id, role } of version.manifest.tasks) {
    if (role?.kind === "receive" && Object.hasOwn(role.messages, name))
      return { version, taskId: id, ...role.messages[name] };
  }
  return undefined;
}

/** Stores the messages that callers send, until they are delivered or their time runs out. */
export class Inbox {
  /** The messages sent under an idempotency key in this pass, which no read can find yet. */
  readonly #keyed = new Map<string, MessageRow>();
  readonly #timer = new EarliestTimer(() => this.#expire());

  constructor(private readonly parts: Parts) {}

  /** A run that waits for the message knows best what it should be. Otherwise the newest code that receives it does. */
  async receiverOf(dag: DagState, name: string, key: string): Promise<Receiver> {
    const { catalog, hosts, runs, reads } = this.parts;
    const current = receiverIn(dag.version, name);
    const runId =
      current && dag.row.versionCount === 1 ? undefined : await reads.firstWaiting(addressOf(dag.row.key, name, key));
    const waiting = runId === undefined ? undefined : await runs.row(runId);
    const found =
      (waiting && receiverIn(await catalog.version(waiting.versionKey), name)) ??
      current ??
      hosts.versionsOf(dag.id).flatMap((version) => receiverIn(version, name) ?? [])[0];
    if (found) return found;
    const known = new Set(
      dag.version.manifest.tasks.flatMap(({ role }) => (role?.kind === "receive" ? Object.keys(role.messages) : [])),
    );
    const advice = known.size > 0 ? `It receives ${[...known].join(", ")}.` : "It has no d.receive.";
    throw new DagwireError(
      "INVALID_INPUT",
      `DAG "${dag.id}" receives no message ${JSON.stringify(name.slice(0, 250))}. ${advice}`,
      { path: ["name"] },
    );
  }

  send(message: CheckedMessage, caller: Caller): Soon<() => SentMessage> {
    const { pass, catalog, reads } = this.parts;
    const { dagId, idempotencyKey: given } = message;
    if (given === undefined) return () => ({ message: this.#store(message, null, caller), created: true });
    const idempotencyKey = JSON.stringify(parseWith(Name, given, "The idempotency key"));
    return reads.byKey(catalog.require(dagId).row.key, idempotencyKey).then((stored) => () => {
      const name = `${dagId}/${given}`;
      const earlier = this.#keyed.get(name) ?? stored;
      if (earlier) return { message: earlier, created: false };
      const row = this.#store(message, idempotencyKey, caller);
      if (this.#keyed.size === 0) pass.afterCommit(() => this.#keyed.clear());
      this.#keyed.set(name, row);
      return { message: row, created: true };
    });
  }

  /** The message is no longer one that a wait can be given. */
  settle(row: MessageRow, state: Exclude<MessageRow["state"], "PENDING">): void {
    const { work, now } = this.parts.pass;
    work.put("message", Object.assign(row, { state, address: null, expiresAt: null, endedAt: now }));
  }

  expireBy(at: number | null): void {
    this.#timer.setBy(this.parts.pass.timers, at);
  }

  #expire(): void {
    const { pass, reads } = this.parts;
    pass.defer(undefined, async () => {
      const { expired, nextAt } = await reads.expired(pass.now, EXPIRIES_PER_STEP);
      return () => {
        for (const row of expired) this.settle(row, "EXPIRED");
        this.expireBy(nextAt);
      };
    });
  }

  #store(
    { dagId, name, key, payload, unparsed, keepMs = DEFAULT_KEEP_MS }: CheckedMessage,
    idempotencyKey: string | null,
    caller: Caller,
  ): MessageRow {
    const { pass, catalog, xcoms, receives } = this.parts;
    const { key: dagKey } = catalog.require(dagId).row;
    if (payload instanceof DagwireError) throw payload;
    if (!(keepMs >= 1_000 && keepMs <= LIMITS.messageKeepMs)) {
      throw new DagwireError("INVALID_INPUT", "A message can be kept for between a second and 365 days.", {
        path: ["keepSeconds"],
      });
    }
    const id = pass.newId();
    const row: MessageRow = {
      id,
      dagKey,
      name: JSON.stringify(name),
      key: JSON.stringify(key),
      payload: xcoms.keep(id, payload),
      unparsed: unparsed || null,
      idempotencyKey,
      state: "PENDING",
      address: addressOf(dagKey, name, key),
      expiresAt: clampInstant(pass.now + keepMs),
      runId: null,
      taskId: null,
      error: null,
      sentBy: JSON.stringify(caller.actor),
      createdAt: pass.now,
      endedAt: null,
    };
    pass.work.insert("message", row);
    pass.audit(caller, "messageSend", dagId, { messageId: id, name, key });
    receives.stir(dagKey, name, key);
    this.expireBy(row.expiresAt);
    return row;
  }
}
