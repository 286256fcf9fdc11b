import {
  type ConnectionInput,
  connectionFromEnv,
  definingName,
  type Environment,
  namesIn,
  variableFromEnv,
} from "../../sdk/contract/connection-formats.js";
import { type Connection, DagwireError, messageOf } from "../../sdk/contract/index.js";
import type { ConnectionRow, VariableRow } from "../store/generated/rows.js";
import { connectionsAfter, connectionsById, variablesAfter, variablesByKey } from "../store/secrets.js";
import type { Store } from "../store/store.js";
import { type ConnectionChange, changedFields, editConnection } from "./connection-edits.js";
import {
  type ConnectionView,
  editableFields,
  environmentConnectionView,
  openConnection,
  sealConnection,
  storedConnectionView,
} from "./connections.js";
import {
  checkPrecondition,
  firstEntries,
  type PageRequest,
  type Precondition,
  refuseIfDefined,
  type Write,
} from "./entries.js";
import { type ImportResult, importRows } from "./import.js";
import type { KeyRing } from "./key-ring.js";
import { resealSome } from "./reseal.js";
import {
  changedParts,
  environmentVariableView,
  looksSecret,
  openVariable,
  sealVariable,
  storedVariableView,
  type VariableInput,
  type VariableView,
} from "./variables.js";

/** Connections and variables: from the server's environment, or else encrypted in the store. Only `get…` reveals secrets. */
export class Secrets {
  readonly #store: Store;
  readonly keys: KeyRing;
  readonly #env: Environment;
  #lastChange: Promise<unknown> = Promise.resolve();

  constructor(store: Store, keys: KeyRing, env: Environment) {
    for (const id of namesIn(env, "connection")) {
      try {
        connectionFromEnv(env, id);
      } catch (error) {
        throw new DagwireError("STARTUP_FAILED", `${definingName(env, "connection", id)}: ${messageOf(error)}`);
      }
    }
    this.#store = store;
    this.keys = keys;
    this.#env = env;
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
    const defined = namesIn(this.#env, "connection").flatMap((id) => connectionFromEnv(this.#env, id) ?? []);
    const records = await connectionsAfter(this.#store, after, limit + defined.length);
    const stored = records
      .filter(({ id }) => !connectionFromEnv(this.#env, id))
      .map((record) => storedConnectionView(this.keys, record));
    return firstEntries([...defined.map(environmentConnectionView), ...stored], ({ id }) => id, after, limit);
  }

  setConnection(change: ConnectionChange, write: Write, precondition: Precondition = {}): Promise<ConnectionView> {
    const { id, uri, type } = change;
    return this.#inTurn(async () => {
      refuseIfDefined(this.#env, "connection", id);
      const previous = await this.#connectionRow(id);
      checkPrecondition(precondition, previous, id);
      const stored = previous ? editableFields(this.keys, previous, (uri ?? type) != null) : {};
      const edited = editConnection(stored, change);
      const row = sealConnection(this.keys, edited, previous);
      await write((batch) => batch.put("connection", row), {
        id,
        ...(previous ? { changed: changedFields(stored, edited) } : { created: true }),
      });
      return storedConnectionView(this.keys, row);
    });
  }

  deleteConnection(id: string, write: Write): Promise<boolean> {
    return this.#inTurn(async () => {
      const found = (await this.#connectionRow(id)) !== undefined;
      if (found) await write((batch) => batch.remove("connection", { id }), { id });
      else refuseIfDefined(this.#env, "connection", id);
      return found;
    });
  }

  importConnections(
    inputs: ConnectionInput[],
    { overwrite }: { overwrite?: boolean },
    write: Write,
  ): Promise<ImportResult> {
    const byId = new Map(inputs.map((input) => [input.id, input]));
    return this.#inTurn(async () =>
      importRows("connection", write, byId, await this.#connectionRows([...byId.keys()]), (input, previous) => {
        const row = sealConnection(this.keys, editConnection({}, input), previous);
        return connectionFromEnv(this.#env, input.id) || (previous && !overwrite) ? undefined : row;
      }),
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
    const defined = namesIn(this.#env, "variable").map((key) =>
      environmentVariableView(key, variableFromEnv(this.#env, key) ?? ""),
    );
    const records = await variablesAfter(this.#store, start, limit + defined.length);
    const stored = records
      .map((record) => storedVariableView(this.keys, record))
      .filter(({ key }) => !this.#definesVariable(key));
    return firstEntries([...defined, ...stored], ({ key }) => JSON.stringify(key), start, limit);
  }

  setVariable(input: VariableInput, write: Write, precondition: Precondition = {}): Promise<VariableView> {
    const { key } = input;
    return this.#inTurn(async () => {
      refuseIfDefined(this.#env, "variable", key);
      const previous = await this.#variableRow(key);
      checkPrecondition(precondition, previous, key);
      const row = sealVariable(this.keys, input, previous);
      await write((batch) => batch.put("variable", row), {
        key,
        ...(previous ? { changed: changedParts(this.keys, previous, row) } : { created: true }),
      });
      return storedVariableView(this.keys, row);
    });
  }

  deleteVariable(key: string, write: Write): Promise<boolean> {
    return this.#inTurn(async () => {
      const row = await this.#variableRow(key);
      if (row) await write((batch) => batch.remove("variable", { key: row.key }), { key });
      else refuseIfDefined(this.#env, "variable", key);
      return row !== undefined;
    });
  }

  importVariables(
    inputs: VariableInput[],
    { overwrite }: { overwrite?: boolean },
    write: Write,
  ): Promise<ImportResult> {
    const byKey = new Map(inputs.map((input) => [input.key, input]));
    return this.#inTurn(async () =>
      importRows("variable", write, byKey, await this.#variableRows([...byKey.keys()]), (input, previous) => {
        const row = sealVariable(this.keys, input, previous);
        return this.#definesVariable(input.key) || (previous && !overwrite) ? undefined : row;
      }),
    );
  }

  /**
   * Encrypts everything with the first key, and gives how many entries changed. Each commit replaces whole rows
   * with ones that the ring can also open, so it may stop at any point and run again.
   */
  async reseal(write: Write): Promise<number> {
    for (let total = 0; ; ) {
      const count = await this.#inTurn(() => resealSome(this.#store, this.keys, write));
      if (count === 0) return total;
      total += count;
    }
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
