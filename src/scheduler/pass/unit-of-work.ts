import { Batch, INSTANCE_TABLES, type Renumbering, type RowWriter, type Table } from "../../store/batch.js";
import { type Rows, TABLES } from "../../store/generated/rows.js";
import { type Owner, ownerKey } from "./faults.js";
import { getOrAdd } from "./maps.js";

type Row = Record<string, unknown>;

/** One table's changes. Each has its place in the order in which they were made. */
class TableChanges {
  /** A negative place marks a row that is new. */
  readonly rows = new Map<object, number>();
  readonly removals = new Map<object, number>();
  /** Whether two of the rows may have one key. */
  replaces = false;
}

/** Memory has one object for each row of these, and new ones are inserted before they are put. */
const ENTITIES: ReadonlySet<Table> = new Set(["run", "taskInstance", "dag"]);

const keyOf = (row: object, columns: string[]): string => columns.map((name) => (row as Row)[name]).join("\0");

/**
 * The changes of one pass. They take effect as if in the order in which they were made: the last row written under a
 * primary key wins, and a removal takes the earlier rows that it matches with it. Rows are held by reference and read
 * at the commit, so a row that changes again is still written once.
 */
export class UnitOfWork implements RowWriter {
  readonly #tables = new Map<Table, TableChanges>();
  /** Who made each of the runs that are not stored yet. Undefined for a caller. */
  readonly #creators = new Map<string, Owner | undefined>();
  readonly #renumberings: Renumbering[] = [];
  #count = 0;

  insert<T extends Table>(table: T, row: Rows[T]): void {
    this.#of(table).rows.set(row, -++this.#count);
  }

  put<T extends Table>(table: T, row: Rows[T]): void {
    const changes = this.#of(table);
    const isNew = (changes.rows.get(row) ?? 0) < 0;
    changes.rows.set(row, isNew ? -++this.#count : ++this.#count);
    changes.replaces ||= !ENTITIES.has(table);
  }

  remove<T extends Table>(table: T, match: Partial<Rows[T]>): void {
    this.#of(table).removals.set(match, ++this.#count);
  }

  /** The store does it before all else, so the changes made so far get the new indexes too. Instances have theirs. */
  renumber(renumbering: Renumbering): void {
    const { runId, taskId, indexes } = renumbering;
    this.#renumberings.push(renumbering);
    for (const table of INSTANCE_TABLES) {
      const changes = table === "taskInstance" ? undefined : this.#tables.get(table);
      for (const row of changes ? ([...changes.rows.keys(), ...changes.removals.keys()] as Row[]) : []) {
        if (row.runId === runId && row.taskId === taskId)
          row.mapIndex = indexes[row.mapIndex as number] ?? row.mapIndex;
      }
    }
  }

  has<T extends Table>(table: T, row: Rows[T]): boolean {
    return this.#tables.get(table)?.rows.has(row) ?? false;
  }

  /** The rows of a table that have been written so far. */
  written<T extends Table>(table: T): Rows[T][] {
    const changes = this.#tables.get(table);
    return (changes ? surviving(table, changes) : []).map(([row]) => row as Rows[T]);
  }

  noteCreator(runId: string, creator: Owner | undefined): void {
    this.#creators.set(runId, creator);
  }

  /** A run that was never stored cannot be quarantined, so whatever made it answers for it. */
  answerable(owner: Owner | undefined): Owner | undefined {
    return owner && "runId" in owner && this.#creators.has(owner.runId)
      ? this.answerable(this.#creators.get(owner.runId))
      : owner;
  }

  toBatch(keep?: (owner: Owner | undefined) => boolean): Batch {
    const batch = new Batch();
    batch.renumberings.push(...this.#renumberings);
    for (const [table, changes] of this.#tables) {
      for (const match of changes.removals.keys()) batch.remove(table, match);
      const plain = changes.removals.size === 0 && !(changes.replaces && changes.rows.size > 1);
      (plain ? changes.rows : new Map(surviving(table, changes))).forEach((place, row) => {
        if (keep && !keep(ownerOf(table, row))) return;
        if (place < 0) batch.insert(table, row as never);
        else batch.put(table, row as never);
      });
    }
    return batch;
  }

  /** Halves the owners until it has one whose rows the database refuses. Undefined if the rows at fault have none. */
  async findRefused(accepts: (batch: Batch) => Promise<boolean>): Promise<Owner | undefined> {
    const owners = new Map<string, Owner>();
    const acceptsWith = (keys: string[], wanted = new Set(keys)): Promise<boolean> =>
      accepts(this.toBatch((owner) => !owner || wanted.has(ownerKey(owner))));
    this.toBatch((owner) => Boolean(owner && owners.set(ownerKey(owner), owner)));
    if (!(await acceptsWith([]))) return undefined;
    let suspects = [...owners.keys()];
    while (suspects.length > 1) {
      const half = suspects.splice(suspects.length >> 1);
      if (!(await acceptsWith(half))) suspects = half;
    }
    return (await acceptsWith(suspects)) ? undefined : owners.get(suspects[0] ?? "");
  }

  #of(table: Table): TableChanges {
    return getOrAdd(this.#tables, table, newChanges);
  }
}

const newChanges = (): TableChanges => new TableChanges();

/** The rows that no later row replaces and no later removal matches. */
function surviving(table: Table, { rows, removals }: TableChanges): [object, number][] {
  const shapes = new Map<string, { columns: string[]; places: Map<string, number> }>();
  for (const [match, place] of removals) {
    const columns = Object.keys(match);
    getOrAdd(shapes, columns.join(), () => ({ columns, places: new Map() })).places.set(keyOf(match, columns), place);
  }
  const patterns = [...shapes.values()];
  const latest = new Map<string, [object, number]>();
  for (const [row, place] of rows) {
    if (patterns.some(({ columns, places }) => (places.get(keyOf(row, columns)) ?? 0) > Math.abs(place))) continue;
    const key = keyOf(row, TABLES[table].key);
    if (Math.abs(latest.get(key)?.[1] ?? 0) < Math.abs(place)) latest.set(key, [row, place]);
  }
  return [...latest.values()];
}

function ownerOf(table: Table, row: object): Owner | undefined {
  const { id, key, runId, dagKey } = row as { id: string; key: number; runId?: string | null; dagKey?: number | null };
  if (table === "run") return { runId: id };
  if (table === "dag") return { dagKey: key };
  if (table === "token") return undefined;
  return runId ? { runId } : dagKey ? { dagKey } : undefined;
}
