// Deploys, pins, and what the versions of a DAG are made of.
import * as v from "valibot";
import { Digest, UploadedCodeSchema } from "../../../../sdk/contract/code.js";
import { DefinitionSchema, Id, PIECE_SIZE, parseWith } from "../../../../sdk/contract/index.js";
import type { CodeFileKind, Resolvers } from "../../generated/resolvers.js";
import { mutations } from "../mutations.js";
import { inScope } from "../required.js";
import { decode } from "../values.js";
import { changesBetween, filesOf, patchOf, textOf, whyChangeHidden, whyHidden } from "./files.js";
import { diffManifests } from "./manifest-diff.js";

const PublicationSchema = v.object({
  name: Id,
  definitions: v.pipe(
    v.array(v.required(DefinitionSchema, ["file", "code"])),
    v.nonEmpty("must hold a DAG, since an empty folder removes nothing"),
  ),
  codes: v.nullish(v.record(Digest, UploadedCodeSchema), {}),
  blank: v.nullish(v.array(v.string()), []),
});
const PiecesSchema = v.array(
  v.object({ text: v.pipe(v.string(), v.maxLength(PIECE_SIZE), v.excludes("\0")), sealed: v.boolean() }),
);

export const code: Resolvers = {
  Mutation: mutations({
    deployPublish: async ({ input }, { services, principal }) =>
      services.scheduler.deploy(parseWith(PublicationSchema, input, "The deploy"), principal),
    deployUpload: async ({ pieces }, { services }) => {
      const puts = parseWith(PiecesSchema, pieces, "The pieces").map(({ text, sealed }) =>
        services.pieces.put({ text, secrets: sealed ? [] : undefined }),
      );
      return { hashes: (await Promise.all(puts)).map(([hash]) => hash) };
    },
    dagPin: async ({ id, version }, context) => ({
      dag: await context.services.scheduler.pin(inScope(context, id), version, context.principal),
    }),
    dagUnpin: async ({ id }, context) => ({
      dag: await context.services.scheduler.pin(inScope(context, id), null, context.principal),
    }),
  }),
  Dag: {
    deploy: ({ source }) => decode(source),
    pinned: ({ unpinnedVersionKey }) => unpinnedVersionKey !== null,
    latestVersion: ({ unpinnedVersionKey, versionKey }, _, { reads }) =>
      reads.version(unpinnedVersionKey ?? versionKey),
    importError: (dag, _, { reads }) => reads.queries.dags.importErrorOf(dag),
  },
  DagVersion: {
    commit: ({ row }) => row.commit,
    build: ({ row }) => decode(row.build),
    currentAt: async ({ row }, _, { reads }) => (await reads.queries.dags.provenance(row.key)).currentAt,
    codeStored: async ({ row }, _, { reads }) => (await reads.queries.dags.provenance(row.key)).files !== null,
    files: async ({ row }, _, context) => (await filesOf(context, row.key)) ?? [],
    file: async ({ row }, { path }, context) =>
      (await filesOf(context, row.key))?.find((file) => file.path === path) ?? null,
    diff: async (to, { from: number }, { reads }) => {
      const key = await reads.queries.dags.versionKey(to.row.dagKey, number ?? to.row.number - 1);
      if (key === undefined) return null;
      const from = await reads.version(key);
      reads.spend(from.row.manifest.length + to.row.manifest.length);
      return { from, to, ...diffManifests(from.manifest, to.manifest) };
    },
  },
  CodeFile: {
    kind: ({ kind }) => kind.toUpperCase() as CodeFileKind,
    size: ({ kind, size }) => (kind === "source" ? (size ?? null) : null),
    text: async (file, _, context) => ((await whyHidden(context, file)) ? null : textOf(context, file)),
    hiddenReason: (file, _, context) => whyHidden(context, file),
  },
  VersionDiff: {
    codeCompared: async ({ from, to }, _, { reads }) => {
      const both = await Promise.all([from, to].map(({ row }) => reads.queries.dags.provenance(row.key)));
      return both.every(({ files }) => files !== null);
    },
    files: async ({ from, to }, _, context) => {
      const [before, after] = [await filesOf(context, from.row.key), await filesOf(context, to.row.key)];
      return before && after ? changesBetween(before, after) : [];
    },
    options: ({ options }, _, { principal }) =>
      principal.dagIds ? options.map(({ taskId, name }) => ({ taskId, name })) : options,
  },
  FileChange: {
    change: ({ before, after }) => (before ? (after ? "CHANGED" : "REMOVED") : "ADDED"),
    patch: async (change, _, context) => ((await whyChangeHidden(context, change)) ? null : patchOf(context, change)),
    hiddenReason: (change, _, context) => whyChangeHidden(context, change),
  },
};
