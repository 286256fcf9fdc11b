// A version's stored files, as a token may see them.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { type CodeFile, CodeIndexSchema } from "../../../../sdk/contract/code.js";
import { hashesIn, isSealed, parseWith } from "../../../../sdk/contract/index.js";
import { seesAll } from "../../access/principal.js";
import type { Context } from "../../context.js";
import type { FileChange } from "../models.js";

const MAX_SHOWN_BYTES = 2 * 1024 * 1024;
/** Comparing takes time that grows with the square of the difference. Past this, a file shows as replaced whole. */
const MAX_CHANGED_LINES = 500;

/** Undefined if the version's code is not stored. */
export async function filesOf({ services, reads }: Context, versionKey: number): Promise<CodeFile[] | undefined> {
  const { files } = await reads.queries.dags.provenance(versionKey);
  if (files === null) return undefined;
  const index = await services.pieces.inspect(files, "The list of files", (text) => {
    reads.spend(text.length);
    return parseWith(CodeIndexSchema, JSON.parse(text), "The list of files");
  });
  // Folders and missing files decide what a DAG is, but there is nothing of them to show.
  return index.files.filter(({ kind, hash }) => kind !== "folder" && hash !== undefined);
}

export function changesBetween(before: CodeFile[], after: CodeFile[]): FileChange[] {
  const changes = new Map<string, FileChange>(before.map((file) => [file.path, { path: file.path, before: file }]));
  for (const file of after) changes.set(file.path, { ...changes.get(file.path), path: file.path, after: file });
  const differing = [...changes.values()].filter((change) => change.before?.hash !== change.after?.hash);
  return differing.sort((a, b) => (a.path < b.path ? -1 : 1));
}

export async function whyHidden({ principal, reads }: Context, file: CodeFile | undefined): Promise<string | null> {
  if (!file) return null;
  const { kind, content = "", size = 0 } = file;
  if (kind === "private") return "A dot-file is never stored.";
  if (kind !== "source" || isSealed(content)) return "A data file may hold credentials, so it is never shown.";
  if (size > MAX_SHOWN_BYTES) return "It is too large to be shown.";
  if (principal.dagIds === null || content === "") return null;
  const users = await reads.queries.dags.usersOfCode(hashesIn(content));
  return seesAll(principal, users) ? null : "It is also used by a DAG that this token does not see.";
}

/** For a file that is not hidden. */
export async function textOf({ services, reads }: Context, file: CodeFile | undefined): Promise<string> {
  if (!file?.content) return "";
  return services.pieces.inspect(file.content, file.path, (text) => {
    reads.spend(text.length);
    return new TextDecoder().decode(Buffer.from(text, "base64"));
  });
}

export async function whyChangeHidden(context: Context, { before, after }: FileChange): Promise<string | null> {
  return (await whyHidden(context, after)) ?? whyHidden(context, before);
}

/** For a change that is not hidden. */
export async function patchOf(context: Context, { path, before, after }: FileChange): Promise<string> {
  const [oldText, newText] = [await textOf(context, before), await textOf(context, after)];
  const [oldName, newName] = [before ? `a/${path}` : "/dev/null", after ? `b/${path}` : "/dev/null"];
  const options = { headerOptions: FILE_HEADERS_ONLY, maxEditLength: MAX_CHANGED_LINES, context: 3 };
  const patch = createTwoFilesPatch(oldName, newName, oldText, newText, undefined, undefined, options);
  if (patch !== undefined) return patch;
  const [removed, added] = [linesOf(oldText, "-"), linesOf(newText, "+")];
  const range = (lines: string[]): string => `${Math.min(1, lines.length)},${lines.length}`;
  return `--- ${oldName}\n+++ ${newName}\n@@ -${range(removed)} +${range(added)} @@\n${removed.join("")}${added.join("")}`;
}

function linesOf(text: string, sign: string): string[] {
  return (text.match(/[^\n]+\n?|\n/g) ?? []).map((line) => `${sign}${line}${line.endsWith("\n") ? "" : "\n"}`);
}
