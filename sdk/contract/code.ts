// The local files that decide what a DAG file's DAGs do, as a version stores them.
import * as v from "valibot";

export const Digest = v.pipe(v.string(), v.regex(/^[0-9a-f]{32}$/));

/** Relative to the dags folder, which is "." itself. Only its start may climb out of that folder. */
const Path = v.pipe(
  v.string(),
  v.check((path) => {
    const names = path.replace(/^(\.\.(\/|$))+/, "").split("/");
    return path === "." || path.endsWith("..") ? /^\.$|^(\.\.\/)*\.\.$/.test(path) : names.every(isName);
  }, "must be a plain relative path"),
);

function isName(name: string): boolean {
  return !/^\.{0,2}$|[/\0]/.test(name);
}

const CodeFileSchema = v.object({
  path: Path,
  /**
   * `source` is a module, a template or a script. `data` was read while loading, and is stored encrypted.
   * `private` is a dot-file, of which each worker uses its own. `folder` was listed, and `absent` was not found.
   * `present` was found, and not read.
   */
  kind: v.picklist(["source", "data", "private", "folder", "absent", "present"]),
  hash: v.optional(Digest),
  size: v.optional(v.number()),
  /** Of a module: the paths of the modules that it imports, by specifier. */
  links: v.optional(v.record(v.string(), Path)),
  /** Of a folder: the names in it. Those of folders end in a slash. */
  entries: v.optional(
    v.array(
      v.pipe(
        v.string(),
        v.check((entry) => isName(entry.replace(/\/$/, ""))),
      ),
    ),
  ),
  /** Once it has been stored: a `StoredValue` of its bytes in base64. */
  content: v.optional(v.string()),
});
export type CodeFile = v.InferOutput<typeof CodeFileSchema>;

export const CodeIndexSchema = v.object({
  /** The DAG file. */
  file: Path,
  /** The module that it is, which has another path if the file is a link. */
  entry: Path,
  /** By path. */
  files: v.array(CodeFileSchema),
  /** The dags folder and the working directory in which it was loaded. They are no part of its digest. */
  origin: v.object({ folder: v.string(), cwd: v.string() }),
});
export type CodeIndex = v.InferOutput<typeof CodeIndexSchema>;

const SLICE = String.raw`\["[\w!-]{1,64}",0,[1-9]\d{0,8}\]`;
const SLICES = new RegExp(`^@\\[${SLICE}(,${SLICE})*\\]$`);

/** Code whose pieces have been stored, as the server is told of it. */
export const UploadedCodeSchema = v.object({
  /** A `StoredValue` of its `CodeIndex`. */
  files: v.pipe(v.string(), v.maxLength(100_000), v.regex(SLICES)),
  /** The hashes of the pieces that hold its files' contents. */
  pieces: v.array(v.pipe(v.string(), v.regex(/^[\w!-]{1,64}$/))),
  commit: v.optional(v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}(-dirty)?$/))),
  lockfile: v.optional(Digest),
});
export type UploadedCode = v.InferOutput<typeof UploadedCodeSchema>;

/** Names the code that an attempt runs, and where a worker that lacks it finds it. */
export interface CodeReference {
  digest: string;
  /** As in `UploadedCode`. */
  files: string;
}
