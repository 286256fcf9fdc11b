import {
  CONNECTION_PREFIX,
  type ConnectionInput,
  checkConnection,
  connectionFromEnv,
  type Environment,
  unmask,
  VARIABLE_PREFIX,
  variableFromEnv,
} from "../../sdk/contract/connection-formats.js";
import { type Connection, DagwireError, messageOf } from "../../sdk/contract/index.js";
import type { Batch } from "../store/batch.js";
import type { ConnectionRow, VariableRow } from "../store/generated/rows.js";
import {
  connectionsAfter,
  connectionsById,
  countEntriesSealedWithout,
  entriesSealedWithout,
  variablesAfter,
  variablesByKey,
} from "../store/secrets.js";
import type { Store } from "../store/store.js";
import {
  type ConnectionView,
  environmentConnectionView,
  openConnection,
  resealConnection,
  sealConnection,
  storedConnectionView,
  tryOpenConnection,
} from "./connections.js";
import { firstEntries, namesIn, type PageRequest } from "./entries.js";
import { type KeyRing, loadKeyRing } from "./key-ring.js";
import {
  environmentVariableView,
  looksSecret,
  openVariable,
  resealVariable,
  sealVariable,
  storedVariableView,
  type VariableInput,
  type VariableView,
} from "./variables.js";

/** Commits a change, as `scheduler.write` does. */
export type Write = (change: (batch: Batch) => void) => Promise<void>;

export interface ImportResult {
  imported: string[];
  /** Those that the environment defines and, without `overwrite`, those already stored. */
  skipped: string[];
}

const RESEAL_PAGE = 50;

export async function openSecrets(options: { store: Store; dataDir?: string; env?: Environment }): Promise<Secrets> {
  const { store, dataDir, env = process.env } = options;
  for (const id of namesIn(env, CONNECTION_PREFIX)) {
    try {
      connectionFromEnv(env, id);
    } catch (error) {
      throw new DagwireError("STARTUP_FAILED", `${CONNECTION_PREFIX}${id.toUpperCase()}: ${messageOf(error)}`);
    }
  }
  return new Secrets(store, await loadKeyRing(env, dataDir), env);
}

function definedByEnvironment(prefix: string, name: string): DagwireError {
  return new DagwireError(
    "CONFLICT",
    `The server's environment defines this as ${prefix}${name.toUpperCase()}, which takes precedence. Change it there.`,
  );
}

/** Connections and variables: from the server's environment, or else encrypted in the store. Only `get…` reveals secrets. */
export class Secrets {
  readonly #store: Store;
  readonly keys: KeyRing;
  readonly #env: Environment;
  #lastChange: Promise<unknown> = Promise.resolve();

  constructor(store: Store, keys: KeyRing, env: Environment) {
    this.#store = store;
    this.keys = keys;
    this.#env = env;
  }

  /** How many stored entries were encrypted with a key that this server lacks. */
  async countUnreadable(): Promise<number> {
    return countEntriesSealedWithout(this.#store, this.keys.prefixes);
  }

  async getConnection(id: string): Promise<Connection | undefined> {
    const defined = connectionFromEnv(this.#env, id);
    if (defined) {
      const { description: _, ...connection } = defined;
      return connection;
    }
    const row = await this.#connectionRow(id);
    return row && openConnection(this.keys, row);
  }

  async describeConnection(id: string): Promise<ConnectionView | undefined> {
    const defined = connectionFromEnv(this.#env, id);
    if (defined) return environmentConnectionView(defined);
    const row = await this.#connectionRow(id);
    return row && storedConnectionView(this.keys, row);
  }

  async listConnections({ after = "", limit = 100 }: PageRequest = {}): Promise<ConnectionView[]> {
    const defined = namesIn(this.#env, CONNECTION_PREFIX).flatMap((id) => connectionFromEnv(this.#env, id) ?? []);
    const records = await connectionsAfter(this.#store, after, limit + defined.length);
    const stored = records
      .filter(({ id }) => !connectionFromEnv(this.#env, id))
      .map((record) => storedConnectionView(this.keys, record));
    return firstEntries([...defined.map(environmentConnectionView), ...stored], ({ id }) => id, after, limit);
  }

  /** Replaces the connection. A secret in `host` or `extra` that comes back still masked keeps its stored value. */
  setConnection(input: ConnectionInput, write: Write): Promise<ConnectionView> {
    return this.#inTurn(async () => {
      const connection = checkConnection(input.id, input);
      if (connectionFromEnv(this.#env, input.id)) throw definedByEnvironment(CONNECTION_PREFIX, input.id);
      const previous = await this.#connectionRow(input.id);
      const stored = previous && tryOpenConnection(this.keys, previous);
      if (stored) {
        connection.extra = unmask(connection.extra, stored.extra);
        connection.host &&= unmask(connection.host, stored.host);
      }
      const row = sealConnection(this.keys, connection);
      await write((batch) => batch.put("connection", row));
      return storedConnectionView(this.keys, row);
    });
  }

  deleteConnection(id: string, write: Write): Promise<boolean> {
    return this.#inTurn(async () => {
      const found = (await this.#connectionRow(id)) !== undefined;
      if (found) await write((batch) => batch.remove("connection", { id }));
      else if (connectionFromEnv(this.#env, id)) throw definedByEnvironment(CONNECTION_PREFIX, id);
      return found;
    });
  }

  /** Stores all of them or, if one is at fault, none. */
  importConnections(
    inputs: ConnectionInput[],
    { overwrite }: { overwrite?: boolean },
    write: Write,
  ): Promise<ImportResult> {
    const byId = new Map(inputs.map((input) => [input.id, input]));
    return this.#import(
      "connection",
      write,
      byId,
      (ids) => this.#connectionRows(ids),
      (input, previous) => {
        const row = sealConnection(this.keys, checkConnection(input.id, input));
        return connectionFromEnv(this.#env, input.id) || (previous && !overwrite) ? undefined : row;
      },
    );
  }

  async getVariable(key: string): Promise<{ value: string; secret: boolean } | undefined> {
    const value = variableFromEnv(this.#env, key);
    if (value !== undefined) return { value, secret: looksSecret(key, value) };
    const row = await this.#variableRow(key);
    return row && { value: openVariable(this.keys, row), secret: row.secret };
  }

  async describeVariable(key: string): Promise<VariableView | undefined> {
    const value = variableFromEnv(this.#env, key);
    if (value !== undefined) return environmentVariableView(key, value);
    const row = await this.#variableRow(key);
    return row && storedVariableView(this.keys, row);
  }

  async listVariables({ after, limit = 100 }: PageRequest = {}): Promise<VariableView[]> {
    const start = after === undefined ? "" : JSON.stringify(after);
    const defined = namesIn(this.#env, VARIABLE_PREFIX).map((key) =>
      environmentVariableView(key, variableFromEnv(this.#env, key) ?? ""),
    );
    const records = await variablesAfter(this.#store, start, limit + defined.length);
    const stored = records
      .map((record) => storedVariableView(this.keys, record))
      .filter(({ key }) => !this.#definesVariable(key));
    return firstEntries([...defined, ...stored], ({ key }) => JSON.stringify(key), start, limit);
  }

  setVariable(input: VariableInput, write: Write): Promise<VariableView> {
    return this.#inTurn(async () => {
      if (this.#definesVariable(input.key)) throw definedByEnvironment(VARIABLE_PREFIX, input.key);
      const row = sealVariable(this.keys, input, await this.#variableRow(input.key));
      await write((batch) => batch.put("variable", row));
      return storedVariableView(this.keys, row);
    });
  }

  deleteVariable(key: string, write: Write): Promise<boolean> {
    return this.#inTurn(async () => {
      const row = await this.#variableRow(key);
      if (row) await write((batch) => batch.remove("variable", { key: row.key }));
      else if (this.#definesVariable(key)) throw definedByEnvironment(VARIABLE_PREFIX, key);
      return row !== undefined;
    });
  }

  /** Stores all of them or, if one is at fault, none. */
  importVariables(
    inputs: VariableInput[],
    { overwrite }: { overwrite?: boolean },
    write: Write,
  ): Promise<ImportResult> {
    const byKey = new Map(inputs.map((input) => [input.key, input]));
    return this.#import(
      "variable",
      write,
      byKey,
      (keys) => this.#variableRows(keys),
      (input, previous) => {
        const row = sealVariable(this.keys, input, previous);
        return this.#definesVariable(input.key) || (previous && !overwrite) ? undefined : row;
      },
    );
  }

  /**
   * Encrypts everything with the first key, and gives how many entries changed. Each commit replaces whole rows
   * with ones that the ring can also open, so it may stop at any point and run again.
   */
  async reseal(write: Write): Promise<number> {
    const resealPage = async (): Promise<number> => {
      const stale = await entriesSealedWithout(this.#store, [this.keys.currentPrefix], RESEAL_PAGE);
      const connections = stale.connections.map((row) => resealConnection(this.keys, row));
      const variables = stale.variables.map((row) => resealVariable(this.keys, row));
      if (connections.length + variables.length === 0) return 0;
      await write((batch) => {
        for (const row of connections) batch.put("connection", row);
        for (const row of variables) batch.put("variable", row);
      });
      return connections.length + variables.length;
    };
    for (let total = 0; ; ) {
      const count = await this.#inTurn(resealPage);
      if (count === 0) return total;
      total += count;
    }
  }

  #import<Input, Row extends ConnectionRow | VariableRow>(
    table: "connection" | "variable",
    write: Write,
    inputs: Map<string, Input>,
    read: (names: string[]) => Promise<Map<string, Row>>,
    rowFor: (input: Input, previous: Row | undefined) => Row | undefined,
  ): Promise<ImportResult> {
    return this.#inTurn(async () => {
      const result: ImportResult = { imported: [], skipped: [] };
      const stored = await read([...inputs.keys()]);
      const rows: Row[] = [];
      for (const [name, input] of inputs) {
        const row = rowFor(input, stored.get(name));
        if (row) rows.push(row);
        (row ? result.imported : result.skipped).push(name);
      }
      await write((batch) => {
        for (const row of rows) batch.put(table, row);
      });
      return result;
    });
  }

  /** Changes read before they write, so they take turns: a rotation must not put back an older value. */
  #inTurn<T>(change: () => Promise<T>): Promise<T> {
    const result = this.#lastChange.then(change);
    this.#lastChange = result.catch(() => undefined);
    return result;
  }

  #definesVariable(key: string): boolean {
    return variableFromEnv(this.#env, key) !== undefined;
  }

  async #connectionRow(id: string): Promise<ConnectionRow | undefined> {
    return (await this.#connectionRows([id])).get(id);
  }

  async #connectionRows(ids: string[]): Promise<Map<string, ConnectionRow>> {
    const records = await connectionsById(this.#store, ids);
    return new Map(records.map((record) => [record.id, record]));
  }

  async #variableRow(key: string): Promise<VariableRow | undefined> {
    return (await this.#variableRows([key])).get(key);
  }

  async #variableRows(keys: string[]): Promise<Map<string, VariableRow>> {
    const records = await variablesByKey(
      this.#store,
      keys.map((key) => JSON.stringify(key)),
    );
    return new Map(records.map((record) => [JSON.parse(record.key), record]));
  }
}
