import { DagwireError } from "../../contract/errors.js";
import { type Dag, isDag } from "../../task/dag.js";
import { type NodeOf, Resource } from "../api.js";
import { idOf } from "../dag-types.js";
import * as documents from "../generated/documents.js";
import type * as types from "../generated/types.js";
import { filterOf, type PageOptions, Pages, pageOf } from "../pages.js";
import type { CallOptions } from "../transport/options.js";
import { foundDag } from "../values.js";

export type DagSummary = types.DagSummaryFieldsFragment;
export type DagDetails = types.DagDetailsFieldsFragment;
export type DagVersion = types.DagVersionSummaryFieldsFragment;
export type CodeFile = types.CodeFileFieldsFragment;
export type VersionDiff = types.VersionDiffFieldsFragment;
export type DagSignature = NodeOf<types.ListDagSignaturesQuery>;

function foundVersion<Value>(value: Value | null | undefined, id: string, number: number): Value {
  if (value == null) throw new DagwireError("NOT_FOUND", `DAG "${id}" has no version ${number}.`);
  return value;
}

export class DagsResource extends Resource {
  /** Registers a DAG and its sub-DAGs. A DAG with functions also needs a worker that hosts it. */
  async register(dag: Dag, options?: CallOptions): Promise<DagSummary & { version: DagVersion }> {
    if (!isDag(dag)) throw new DagwireError("INVALID_DAG", "dags.register takes what dag() returns.");
    for (const child of new Set(dag.children)) await this.register(child, options);
    const definition = { manifest: dag.manifest, builtAt: new Date(dag.builtAt) };
    const registered = await this.api.mutate(documents.RegisterDag, definition, options, "idempotent");
    return { ...registered.dag, version: registered.version };
  }

  /** Null for an unknown id. */
  async get(dag: string | Dag, options?: CallOptions): Promise<DagDetails | null> {
    return this.api.query(documents.GetDag, { id: idOf(dag) }, options);
  }

  list(options: types.DagFilter & PageOptions = {}): Pages<DagSummary> {
    return this.api.pages(documents.ListDags, { filter: filterOf(options) }, options);
  }

  /** Each DAG's params schema, result schema and task ids. */
  signatures(options: PageOptions = {}): Pages<DagSignature> {
    return this.api.pages(documents.ListDagSignatures, {}, options);
  }

  versions(dag: string | Dag, options: PageOptions = {}): Pages<DagVersion> {
    const id = idOf(dag);
    return new Pages(options, async (position) => {
      const found = await this.api.query(documents.ListDagVersions, { id, ...position }, options);
      return pageOf(foundDag(found, id).versions);
    });
  }

  /** The local files of a version, by default the current one. Empty if its code is not stored. */
  async source(dag: string | Dag, options?: CallOptions & { version?: number }): Promise<CodeFile[]> {
    const id = idOf(dag);
    const number = options?.version ?? foundDag(await this.get(id, options), id).version.number;
    const { versions } = foundDag(await this.api.query(documents.GetDagSource, { id, number }, options), id);
    return foundVersion(versions.nodes[0], id, number).files;
  }

  /** What changes from one version to another. By default, from the one before the current one to that. */
  async diff(dag: string | Dag, options?: CallOptions & { from?: number; to?: number }): Promise<VersionDiff> {
    const id = idOf(dag);
    const number = options?.to ?? foundDag(await this.get(id, options), id).version.number;
    const from = options?.from ?? number - 1;
    if (options?.from === undefined && number === 1)
      throw new DagwireError("NOT_FOUND", `Version 1 of DAG "${id}" is its first. Name one to compare it with.`);
    const { versions } = foundDag(await this.api.query(documents.GetDagDiff, { id, number, from }, options), id);
    return foundVersion(foundVersion(versions.nodes[0], id, number).diff, id, from);
  }

  /** Keeps a DAG at one of its versions, whatever is deployed. */
  async pin(dag: string | Dag, version: number, options?: CallOptions): Promise<DagSummary> {
    return (await this.api.mutate(documents.PinDag, { id: idOf(dag), version }, options, "idempotent")).dag;
  }

  async unpin(dag: string | Dag, options?: CallOptions): Promise<DagSummary> {
    return (await this.api.mutate(documents.UnpinDag, { id: idOf(dag) }, options, "idempotent")).dag;
  }

  /** The data intervals of the next scheduled runs: five, unless `count` says otherwise. */
  async nextRuns(
    dag: string | Dag,
    options?: CallOptions & { count?: number },
  ): Promise<{ start: string; end: string }[]> {
    const id = idOf(dag);
    return foundDag(await this.api.query(documents.GetNextRuns, { id, count: options?.count ?? 5 }, options), id)
      .nextRuns;
  }

  tags(options?: CallOptions): Promise<string[]> {
    return this.api.query(documents.ListDagTags, {}, options);
  }

  owners(options?: CallOptions): Promise<string[]> {
    return this.api.query(documents.ListDagOwners, {}, options);
  }

  /** The files of dags folders that failed to load. */
  importErrors(options: PageOptions = {}): Pages<NodeOf<types.ListImportErrorsQuery>> {
    return this.api.pages(documents.ListImportErrors, {}, options);
  }

  async pause(dag: string | Dag, options?: CallOptions): Promise<DagSummary> {
    return (await this.api.mutate(documents.PauseDag, { id: idOf(dag) }, options, "idempotent")).dag;
  }

  async unpause(dag: string | Dag, options?: CallOptions): Promise<DagSummary> {
    return (await this.api.mutate(documents.UnpauseDag, { id: idOf(dag) }, options, "idempotent")).dag;
  }

  /** Deletes a DAG with its history. */
  async delete(dag: string | Dag, options?: CallOptions): Promise<void> {
    await this.api.mutate(documents.DeleteDag, { id: idOf(dag) }, options, "once");
  }
}
