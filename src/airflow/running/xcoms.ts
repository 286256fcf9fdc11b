import { DagwireError, type JsonText } from "../../../sdk/contract/index.js";
import { ListIndex } from "../../../sdk/contract/list-index.js";
import type { Job } from "../../../sdk/worker/executor.js";
import { type Channel, errorReply, type Handlers } from "../../operators/python/airflow-messages.js";
import { Exact } from "../../operators/python/exact-json.js";
import { nameOfRun } from "./details.js";
import { findRun, findRuns } from "./run-names.js";

const RETURN_KEY = "return_value";

interface Address {
  dag_id: string;
  run_id: string;
  task_id: string;
  key: string;
  map_index?: number | null;
  include_prior_dates?: boolean;
}

interface Slice extends Address {
  start: number | null;
  stop: number | null;
  step: number | null;
}

/** The items of a JSON array, each exactly as it is written. */
function splitArray(text: JsonText): JsonText[] {
  const index = ListIndex.of(text);
  return Array.from({ length: index.length }, (_, position) => index.item([text], position));
}

/** As Python slices a list. */
export function sliceOf<Item>(items: Item[], { start, stop, step }: Pick<Slice, "start" | "stop" | "step">): Item[] {
  const stride = step ?? 1;
  const [first, last] = stride > 0 ? [start, stop] : [start, stop].map((index) => (index === null ? null : -index - 1));
  const ordered = stride > 0 ? items : items.toReversed();
  return ordered.slice(first ?? undefined, last ?? undefined).filter((_, index) => index % stride === 0);
}

/** An attempt's XComs. Its return value is held back, to be stored with its success. */
export class XComs {
  returned: { value: JsonText; length?: number } | undefined;
  /** What a branch or a short circuit noted of its decision. */
  decision: { followed?: string[]; skipped?: string[] } | undefined;
  /** A lazy sequence is read item by item, after its task has ended. */
  private readonly sequences = new Map<string, Promise<JsonText[]>>();

  /** `isMapped` is undefined for a task that this worker knows nothing of. */
  constructor(
    private readonly job: Job,
    private readonly channel: Channel,
    private readonly isMapped: (taskId: string) => boolean | undefined,
  ) {}

  readonly handlers: Handlers = {
    SetXCom: async (message: Address & { value: JsonText; mapped_length: number | null }) => {
      const { key, value, mapped_length } = message;
      if (!this.isOwn(message)) throw new Error("A task can store only its own XComs.");
      if (key === "skipmixin_key") this.decision = JSON.parse(value);
      if (key === RETURN_KEY) this.returned = { value, length: mapped_length ?? undefined };
      else await this.channel.request({ op: "xcomPush", key, value });
    },
    GetXCom: async (message: Address) => {
      const [value = "null"] = await this.values(message, message.map_index ?? -1);
      return { type: "XComResult", key: message.key, value: new Exact(value) };
    },
    GetXComSequenceSlice: async (message: Slice) => ({
      type: "XComSequenceSliceResult",
      root: new Exact(`[${sliceOf(await this.values(message), message).join()}]`),
    }),
    GetNumberXComs: async (message: Address) => ({
      type: "XComLengthResponse",
      len: (await this.sequence(message)).length,
    }),
    GetXComSequenceItem: async (message: Address & { offset: number }) => {
      const item = (await this.sequence(message)).at(message.offset);
      return item === undefined
        ? errorReply("XCOM_NOT_FOUND")
        : { type: "XComSequenceIndexResult", root: new Exact(item) };
    },
  };

  /** A return value that was pushed outlasts a failure or a skip, as in Airflow. */
  async storeReturned(): Promise<void> {
    if (this.returned) await this.channel.request({ op: "xcomPush", key: RETURN_KEY, value: this.returned.value });
  }

  private inOwnRun({ dag_id, run_id }: Address): boolean {
    const { dagId, runId } = this.job.run;
    return dag_id === dagId && (run_id === nameOfRun(this.job) || run_id === runId);
  }

  private isOwn(address: Address, mapIndex = address.map_index ?? -1): boolean {
    return this.inOwnRun(address) && address.task_id === this.job.task.taskId && mapIndex === this.job.task.mapIndex;
  }

  private sequence(address: Address): Promise<JsonText[]> {
    const key = JSON.stringify([address.task_id, address.key]);
    if (!this.sequences.has(key)) this.sequences.set(key, this.values(address));
    return this.sequences.get(key) as Promise<JsonText[]>;
  }

  /** Of one instance or, without `mapIndex`, of all. With `include_prior_dates`, of the latest run that has any. */
  private async values(address: Address, mapIndex?: number): Promise<JsonText[]> {
    const { dag_id: dagId, task_id: taskId, key, include_prior_dates: prior } = address;
    if (this.returned && key === RETURN_KEY && this.isOwn(address, mapIndex)) return [this.returned.value];
    const mapped = this.inOwnRun(address) ? this.isMapped(taskId) : undefined;
    if (mapped !== undefined && !prior) return this.pull(undefined, address, mapIndex ?? (mapped ? undefined : -1));

    const query = { dagId, tasks: [taskId] };
    const named = await findRun(this.channel, query, this.inOwnRun(address) ? this.job.run.runId : address.run_id);
    const before = (named?.logicalDate ?? this.job.run.logicalDate) + 1;
    for (const run of [
      ...(named ? [named] : []),
      ...(prior ? await findRuns(this.channel, { ...query, before }) : []),
    ]) {
      const expanded = run.tasks?.some((instance) => instance.mapIndex >= 0);
      const values = await this.pull(run.runId, address, mapIndex ?? (expanded ? undefined : -1));
      if (values.length > 0) return values;
    }
    return [];
  }

  private async pull(runId: string | undefined, address: Address, mapIndex: number | undefined): Promise<JsonText[]> {
    const request = { op: "xcomPull", runId, taskId: address.task_id, key: address.key, mapIndex } as const;
    const text = await this.channel.request(request).catch((error) => {
      // As in Airflow, there is no value under a name that nothing has, or could have.
      if (error instanceof DagwireError && ["TASK_NOT_FOUND", "INVALID_INPUT"].includes(error.code)) return null;
      throw error;
    });
    return typeof text !== "string" ? [] : mapIndex === undefined ? splitArray(text) : [text];
  }
}
