import {
  DagwireError,
  FRAMED_SIZE,
  type Handover,
  isReference,
  type Json,
  type JsonText,
  type Outcome,
  type StoredValue,
  type TaskRequest,
} from "../contract/index.js";
import { ListIndex } from "../contract/list-index.js";
import type { Job } from "./executor.js";
import { needsUpload, type ValueTransfer } from "./value-transfer.js";

/** The attempt's knowledge of secrets. */
export interface KnownSecrets {
  learn(secret: string): void;
  foundIn(text: JsonText): string[];
}

type Texts = Record<string, StoredValue> | undefined;

function anyReference(texts: Texts): boolean {
  for (const name in texts) if (isReference(texts[name] as StoredValue)) return true;
  return false;
}

export function hasReferences({ run, task }: Job): boolean {
  const ofRun = isReference(run.params) || isReference(run.parsed?.revived ?? "") || isReference(run.assetEvents ?? "");
  return ofRun || anyReference(task.values) || anyReference(task.items);
}

/** The fields of an outcome that hold a user's value. */
function textsOf(outcome: Outcome): (JsonText | undefined)[] {
  if (outcome.status === "success")
    return outcome.assets ? [outcome.value, ...outcome.assets.map(({ extra }) => extra)] : [outcome.value];
  if (outcome.status === "parsed") return [outcome.value, outcome.revived];
  return outcome.status === "trigger" ? [outcome.params] : [];
}

/**
 * Stands between an attempt, which sees every value as JSON text, and the server, which sees large and secret ones as
 * references. A value that holds a secret which the attempt knows is sealed, and one that arrives sealed makes its
 * secrets known.
 */
export class AttemptValues {
  constructor(
    private readonly transfer: ValueTransfer,
    private readonly secrets: KnownSecrets,
  ) {}

  async fetchJob({ run, task, ...rest }: Job): Promise<Job> {
    const fetchAll = async (texts: Texts): Promise<Texts> =>
      texts &&
      Object.fromEntries(
        await Promise.all(Object.entries(texts).map(async ([name, value]) => [name, await this.fetch(value)])),
      );
    const [values, items, params, revived, assetEvents] = await Promise.all([
      fetchAll(task.values),
      fetchAll(task.items),
      this.fetch(run.params),
      run.parsed?.revived && this.fetch(run.parsed.revived),
      run.assetEvents && this.fetch(run.assetEvents),
    ]);
    return {
      ...rest,
      run: { ...run, params, parsed: run.parsed && { revived }, assetEvents },
      task: { ...task, values, items },
    };
  }

  /** Whether the outcome can be reported as it is. */
  fitsFrame(outcome: Outcome): boolean {
    return textsOf(outcome).every((text) => text === undefined || !needsUpload(text, this.secrets.foundIn(text)));
  }

  /** Also reports what the scheduler needs to know of a value that it will not read. */
  async storeOutcome(outcome: Outcome, { role, mappedOver }: Handover): Promise<Outcome> {
    const [first, ...others] = await Promise.all(textsOf(outcome).map((text) => text && this.store(text)));
    if (outcome.status === "parsed") return { ...outcome, value: first as StoredValue, revived: others[0] };
    if (outcome.status === "trigger") return { ...outcome, params: first as StoredValue };
    if (outcome.status !== "success") return outcome;
    const assets = outcome.assets?.map(({ asset }, index) => ({ asset, extra: others[index] }));
    const { value: text } = outcome;
    if (text === undefined || text === first) return { ...outcome, assets };
    const length = outcome.length ?? (mappedOver || text.length < FRAMED_SIZE ? ListIndex.of(text).length : -1);
    return { ...outcome, value: first, length, choice: role === "branch" ? text : undefined, assets };
  }

  async storeRequest(request: TaskRequest): Promise<TaskRequest> {
    if (
      (request.op === "xcomPush" || request.op === "variableSet") &&
      this.secrets.foundIn(JSON.stringify(request.key)).length > 0
    ) {
      throw new DagwireError(
        "INVALID_INPUT",
        "The key holds a secret, and readers see keys. Put the secret in the value.",
      );
    }
    if (request.op === "xcomPush" || request.op === "checkpointSet")
      return { ...request, value: await this.store(request.value) };
    if (request.op === "runTrigger") return { ...request, params: await this.store(request.params) };
    // A variable is stored encrypted in any case, but the API shows one that is not secret.
    if (request.op === "variableSet" && this.secrets.foundIn(JSON.stringify(request.value)).length > 0)
      return { ...request, secret: true };
    return request;
  }

  async fetchReply({ op }: TaskRequest, reply: Json): Promise<Json> {
    if (typeof reply === "string") return op === "xcomPull" || op === "checkpointGet" ? this.fetch(reply) : reply;
    // Lists of asset events and of runs.
    for (const item of Array.isArray(reply) ? (reply as Record<string, Json>[]) : []) {
      for (const name of ["extra", "params"])
        if (typeof item[name] === "string") item[name] = await this.fetch(item[name]);
    }
    return reply;
  }

  private fetch(value: StoredValue): Promise<JsonText> {
    return this.transfer.read(value, (secret) => this.secrets.learn(secret));
  }

  private async store(text: JsonText): Promise<StoredValue> {
    const secrets = this.secrets.foundIn(text);
    return needsUpload(text, secrets) ? this.transfer.write(text, secrets.length > 0 ? secrets : undefined) : text;
  }
}
