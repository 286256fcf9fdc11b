import { fromParts, isReference, type Part, partsOf, type StoredValue } from "../../../sdk/contract/index.js";
import type { AssetEventRow } from "../../store/generated/rows.js";
import { keepPieces, type Pieces } from "../../store/pieces.js";
import type { Pass } from "../pass/pass.js";
import type { Catalog } from "./catalog.js";
import type { DagState } from "./dag-state.js";

/** The latest event of an asset that a DAG has yet to consume, or that a run has consumed. */
export interface PendingEvent {
  asset: string;
  id: string;
  at: string;
  extra: unknown;
  /** In place of `extra`, when that is large or holds a secret. */
  storedExtra?: StoredValue;
  /** Present if it replaced earlier events of the asset, so that they can be found again. */
  firstId?: string;
  /** It stands for the events of the asset that its own run made. */
  perInterval?: true;
}

type Producer = Pick<AssetEventRow, "dagKey" | "runId" | "taskId" | "intervalStart" | "intervalEnd">;

const OUTSIDE: Producer = { dagKey: null, runId: null, taskId: null, intervalStart: null, intervalEnd: null };

export function parseEvents(column: string | null): PendingEvent[] {
  return JSON.parse(column ?? "[]");
}

function describe({ id, asset, extra, createdAt }: AssetEventRow): PendingEvent {
  const value =
    extra !== null && isReference(extra) ? { extra: null, storedExtra: extra } : { extra: JSON.parse(extra ?? "null") };
  return { asset: JSON.parse(asset), id, at: new Date(createdAt).toISOString(), ...value };
}

/** The `assetEvents` column of a run for one interval. */
export function intervalEvents(events: AssetEventRow[]): string {
  return JSON.stringify(events.map((event): PendingEvent => ({ ...describe(event), perInterval: true })));
}

/** A run's `assetEvents` column as its tasks receive it, with each extra in its place. */
export function withExtras(column: string): StoredValue {
  if (!column.includes('"storedExtra"')) return column;
  const parts = parseEvents(column).flatMap(({ storedExtra, ...event }, index): Part[] => {
    const start = index === 0 ? "[" : ",";
    if (storedExtra === undefined) return [start, JSON.stringify(event)];
    return [
      start,
      JSON.stringify({ ...event, extra: undefined }).slice(0, -1),
      ',"extra":',
      ...partsOf(storedExtra),
      "}",
    ];
  });
  return fromParts([...parts, "]"]);
}

/** Stores assets' events, and notes each with the DAGs that consume the asset. */
export class AssetEvents {
  constructor(private readonly parts: { pass: Pass; catalog: Catalog; pieces: Pieces; schedules: boolean }) {}

  record(asset: string, given: StoredValue | null, producer: Producer = OUTSIDE): AssetEventRow {
    const { pass, catalog, pieces, schedules } = this.parts;
    const id = pass.newId();
    const extra = given === null ? null : pieces.spill(pass.work, given);
    const row = { id, asset: JSON.stringify(asset), extra, ...producer, createdAt: pass.now };
    pass.work.insert("assetEvent", row);
    keepPieces(pass.work, id, extra);
    for (const dag of schedules ? catalog.consumersOf(asset) : []) {
      // A DAG that has left its folder may be back in a moment.
      if (!dag.row.paused) this.#notePending(dag, asset, row);
    }
    return row;
  }

  /** Gives the DAG's pending events to a run. */
  consume(dag: DagState, runId: string): void {
    const { pass, catalog } = this.parts;
    for (const { storedExtra } of parseEvents(dag.row.pendingAssets)) {
      if (storedExtra === undefined) continue;
      keepPieces(pass.work, runId, storedExtra);
      pass.work.remove("pieceUse", { owner: pendingOwner(dag) });
    }
    dag.row.pendingAssets = null;
    catalog.save(dag);
  }

  /** Lets a run keep the extras of these events. */
  keep(events: AssetEventRow[], runId: string): void {
    for (const { extra } of events) keepPieces(this.parts.pass.work, runId, extra);
  }

  /** The DAG has dealt with the asset's pending events before `firstId`, or else with all of them. */
  advance(dag: DagState, asset: string, firstId: string | undefined): void {
    const { pass, catalog } = this.parts;
    const pending = parseEvents(dag.row.pendingAssets).flatMap((event) => {
      if (event.asset !== asset) return [event];
      if (firstId) return [{ ...event, firstId }];
      if (event.storedExtra) pass.work.remove("pieceUse", { owner: pendingOwner(dag), slot: JSON.stringify(asset) });
      return [];
    });
    dag.row.pendingAssets = pending.length > 0 ? JSON.stringify(pending) : null;
    catalog.save(dag);
  }

  #notePending(dag: DagState, asset: string, row: AssetEventRow): void {
    const { pass, catalog } = this.parts;
    const pending = parseEvents(dag.row.pendingAssets);
    const replaced = pending.find((other) => other.asset === asset);
    const firstId = replaced?.firstId ?? replaced?.id;
    const event: PendingEvent = { ...describe(row), firstId };
    const slot = JSON.stringify(asset);
    if (replaced?.storedExtra) pass.work.remove("pieceUse", { owner: pendingOwner(dag), slot });
    keepPieces(pass.work, pendingOwner(dag), row.extra, slot);
    dag.row.pendingAssets = JSON.stringify([...pending.filter((other) => other !== replaced), event]);
    catalog.save(dag);
    catalog.touch(dag);
  }
}

/** Keeps the pieces of a DAG's pending events, which may outlive the events' own rows. */
export const pendingOwner = ({ row }: DagState): string => `pending:${row.key}`;
