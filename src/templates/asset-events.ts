// Airflow's `triggering_asset_events`: for each asset, the events that caused the run, oldest first.
import { assetName, type SourceRun, type TriggeringEvent } from "../../sdk/contract/index.js";
import { fail, unsupported } from "./errors.js";
import { loads } from "./python/json.js";
import { asString, callable, type Key, KeyObject, Namespace, type Value, view } from "./python/values.js";
import { logicalDateMembers, recordedTime, runTimeMembers } from "./times.js";

/** An asset has one name here, which stands for Airflow's name and URI alike. */
class Asset extends KeyObject {
  readonly type = "the asset";

  constructor(readonly name: string) {
    super();
  }

  member(name: string): Value | undefined {
    if (name === "name" || name === "uri") return this.name;
    return name === "extra" ? new Map() : refusing("an asset", /^(group|watchers)$/)(name);
  }
}

/** As undefined members, these would pass `| default` and render differently than in Airflow. */
const refusing = (owner: string, names: RegExp) => (name: string) =>
  names.test(name) ? unsupported(`${name} of ${owner}`) : undefined;

function sourceRun(run: SourceRun, dagId: string, runId: string): Value {
  const members = { dag_id: dagId, run_id: runId, run_type: run.type, state: run.state.toLowerCase() };
  return new Namespace(
    "the source run",
    { ...members, ...logicalDateMembers(run), ...runTimeMembers(() => run) },
    refusing("a source run", /^(conf|clear_number|triggering_user_name|consumed_asset_events)$/),
  );
}

function eventObject({ extra, at, source }: TriggeringEvent, asset: Asset): Value {
  return new Namespace(
    "the asset event",
    {
      asset,
      extra: () => loads(extra, "the event's extra") ?? new Map(),
      timestamp: () => recordedTime(at),
      source_dag_id: () => source && (source.dagId ?? fail("the DAG that updated the asset has been deleted")),
      source_run_id: source?.runId ?? null,
      source_task_id: source?.taskId ?? null,
      source_dag_run: () => (source?.run && source.dagId ? sourceRun(source.run, source.dagId, source.runId) : null),
      source_aliases: () => [],
    },
    refusing("an asset event", /^(source_map_index|source_task_instance)$/),
  );
}

/** Its keys are assets, as in Airflow. A template cannot make one, so a name finds its events too. */
class EventsByAsset extends Map<Key, Value> {
  readonly #assets = new Map<Key, Asset>();

  add(event: TriggeringEvent): void {
    const asset = this.#assets.get(event.asset) ?? new Asset(event.asset);
    this.#assets.set(event.asset, asset);
    if (!this.has(asset)) this.set(asset, []);
    (this.get(asset) as Value[]).push(eventObject(event, asset));
  }

  #resolve(key: Key): Key {
    return (typeof key === "string" && this.#assets.get(assetName(key))) || key;
  }

  override has(key: Key): boolean {
    return super.has(this.#resolve(key));
  }

  override get(key: Key): Value | undefined {
    // A member that a dict lacks is looked up as a key.
    if (key !== "for_asset") return super.get(this.#resolve(key));
    return callable("name? uri?", (name = null, uri = null) => {
      const given = [name, uri].flatMap((part) => (part === null ? [] : asString(part)));
      if (given.length === 0) fail("for_asset needs name= or uri=");
      return this.get(given.find((part) => this.has(part)) ?? null) ?? [];
    });
  }
}

export function eventsByAsset(events: TriggeringEvent[]): Value {
  const byAsset = new EventsByAsset();
  for (const event of events) byAsset.add(event);
  return view(byAsset);
}
