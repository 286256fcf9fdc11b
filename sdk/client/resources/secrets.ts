import { DagwireError } from "../../contract/errors.js";
import { type Outcome, Resource } from "../api.js";
import * as documents from "../generated/documents.js";
import type * as types from "../generated/types.js";
import { filterOf, type PageOptions, type Pages } from "../pages.js";
import type { CallOptions } from "../transport/options.js";
import { checkedJson } from "../values.js";

/** A connection without its secrets, which the API never returns. */
export type ConnectionSummary = types.ConnectionFieldsFragment;
export type Variable = types.VariableFieldsFragment;
export type ImportOutcome = Outcome<types.ImportConnectionsMutation>;
type ImportOptions = CallOptions & { overwrite?: boolean | undefined };
type SearchOptions = PageOptions & { text?: string | undefined };
/** Guards against another's change: `ifUpdatedAt` is the `updatedAt` that was read. Otherwise the call gives `CONFLICT`. */
type SetOptions = CallOptions & { ifAbsent?: boolean | undefined; ifUpdatedAt?: string | null | undefined };

/** A conditional change that was sent again would conflict with itself. */
function kindOf({ ifAbsent, ifUpdatedAt }: SetOptions): "once" | "idempotent" {
  return ifAbsent || ifUpdatedAt ? "once" : "idempotent";
}

export class ConnectionsResource extends Resource {
  get(id: string, options?: CallOptions): Promise<ConnectionSummary | null> {
    return this.api.query(documents.GetConnection, { id }, options);
  }

  list(options: SearchOptions = {}): Pages<ConnectionSummary> {
    return this.api.pages(documents.ListConnections, filterOf(options), options);
  }

  /** Creates a connection, or changes the fields that are given. */
  async set(id: string, options: types.ConnectionInput & SetOptions): Promise<ConnectionSummary> {
    const { ifAbsent, ifUpdatedAt, extra, extraPatch, ...fields } = filterOf(options);
    const input = {
      ...fields,
      extra: checkedJson(extra, "The value of extra"),
      extraPatch: checkedJson(extraPatch, "The value of extraPatch"),
    };
    const variables = { id, input, ifAbsent, ifUpdatedAt };
    return (await this.api.mutate(documents.SetConnection, variables, options, kindOf(options))).connection;
  }

  async delete(id: string, options?: CallOptions): Promise<void> {
    await this.api.mutate(documents.DeleteConnection, { id }, options, "once");
  }

  /** Has a worker try the connection. */
  test(id: string, options?: CallOptions): Promise<{ ok: boolean; message: string }> {
    return this.api.mutate(documents.TestConnection, { id }, options, "once");
  }

  /** Takes the text of a file from `airflow connections export`. */
  import(text: string, options?: ImportOptions): Promise<ImportOutcome> {
    return this.api.mutate(documents.ImportConnections, { text, overwrite: options?.overwrite }, options, "once");
  }
}

export class VariablesResource extends Resource {
  /** The value of a secret variable is null. */
  get(key: string, options?: CallOptions): Promise<Variable | null> {
    return this.api.query(documents.GetVariable, { key }, options);
  }

  list(options: SearchOptions = {}): Pages<Variable> {
    return this.api.pages(documents.ListVariables, filterOf(options), options);
  }

  set(key: string, value: string, options: Omit<types.VariableInput, "value"> & SetOptions = {}): Promise<Variable> {
    if (typeof value !== "string") {
      return Promise.reject(new DagwireError("INVALID_INPUT", `The value of the variable "${key}" must be a string.`));
    }
    return this.update(key, { ...options, value });
  }

  /** Changes only what is given, such as the description of a secret variable. */
  async update(key: string, options: types.VariableInput & SetOptions): Promise<Variable> {
    const { ifAbsent, ifUpdatedAt, ...input } = filterOf(options);
    const variables = { key, input, ifAbsent, ifUpdatedAt };
    return (await this.api.mutate(documents.SetVariable, variables, options, kindOf(options))).variable;
  }

  async delete(key: string, options?: CallOptions): Promise<void> {
    await this.api.mutate(documents.DeleteVariable, { key }, options, "once");
  }

  /** Takes the text of a file from `airflow variables export`. */
  import(text: string, options?: ImportOptions): Promise<ImportOutcome> {
    return this.api.mutate(documents.ImportVariables, { text, overwrite: options?.overwrite }, options, "once");
  }
}

export class SecretsResource extends Resource {
  /** Encrypts all connections, variables and sealed values again under the newest key, and gives how many there were. */
  async reseal(options?: CallOptions): Promise<number> {
    return (await this.api.mutate(documents.ResealSecrets, {}, options, "idempotent")).count;
  }
}
