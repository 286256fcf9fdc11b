// Moves code between a worker's cache and the server's value store.
import {
  type CodeFile,
  type CodeIndex,
  CodeIndexSchema,
  type CodeReference,
  type UploadedCode,
} from "../../../sdk/contract/code.js";
import {
  cutIntoPieces,
  DagwireError,
  fromParts,
  hashesIn,
  type Part,
  parseWith,
  partsOf,
  type StoredValue,
} from "../../../sdk/contract/index.js";
import { type CodeCache, isStored } from "./cache.js";
import { commitsIn, lockfileAbove } from "./provenance.js";

/** How many files are on their way at once. */
const AT_ONCE = 32;

/** Stores a piece, and gives its hash. */
export type PutPiece = (text: string, sealed: boolean) => Promise<string>;
export type GetPiece = (hash: string) => Promise<string>;

async function eachInTurn<Item>(items: Iterable<Item>, handle: (item: Item) => Promise<unknown>): Promise<void> {
  const rest = [...items].values();
  const work = async (): Promise<void> => {
    for (const item of rest) await handle(item);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}

async function writeText(put: PutPiece, text: string, sealed: boolean): Promise<StoredValue> {
  const parts: Part[] = [];
  for (const piece of cutIntoPieces(text)) parts.push([await put(piece, sealed), 0, piece.length]);
  return fromParts(parts);
}

async function readText(get: GetPiece, value: StoredValue): Promise<string> {
  let text = "";
  for (const part of partsOf(value))
    text += typeof part === "string" ? part : (await get(part[0])).slice(part[1], part[2]);
  return text;
}

/** Stores code that was loaded from `folder`. Gives what the server must be told of each, by digest. */
export async function uploadCode(
  cache: CodeCache,
  folder: string,
  digests: string[],
  put: PutPiece,
): Promise<Record<string, UploadedCode>> {
  const indexes = digests.map((digest) => [digest, cache.indexOf(digest) as CodeIndex] as const);
  const keyOf = ({ kind, hash }: CodeFile): string => `${kind} ${hash}`;
  const distinct = new Map(
    indexes.flatMap(([, { files }]) => files.filter(isStored).map((file) => [keyOf(file), file])),
  );
  const contents = new Map<string, StoredValue>();
  const [commitOf] = await Promise.all([
    commitsIn(folder),
    eachInTurn(distinct, async ([key, { kind, hash }]) =>
      contents.set(key, await writeText(put, cache.read(hash as string).toString("base64"), kind === "data")),
    ),
  ]);

  const lockfile = lockfileAbove(folder);
  const uploaded: Record<string, UploadedCode> = {};
  await eachInTurn(indexes, async ([digest, index]) => {
    const files = index.files.map((file) => ({ ...file, content: contents.get(keyOf(file)) }));
    // A short secret could be guessed from its hash.
    const sealed = files.some(({ kind }) => kind === "data" || kind === "private");
    uploaded[digest] = {
      files: await writeText(put, JSON.stringify({ ...index, files }), sealed),
      pieces: [...new Set(files.flatMap(({ content }) => (content ? hashesIn(content) : [])))],
      commit: commitOf(index),
      lockfile,
    };
  });
  return uploaded;
}

/** Brings what the cache lacks of this code into it. */
export async function fetchCode(cache: CodeCache, { digest, files }: CodeReference, get: GetPiece): Promise<void> {
  const altered = (): DagwireError => new DagwireError("INVALID_DAG", "What is stored does not match its hash.");
  const index = parseWith(CodeIndexSchema, JSON.parse(await readText(get, files)), "The list of files", "INVALID_DAG");
  if (cache.add(index) !== digest) throw altered();
  await eachInTurn(index.files.filter(isStored), async ({ hash = "", content = "" }) => {
    if (!cache.has(hash) && cache.write(Buffer.from(await readText(get, content), "base64")) !== hash) throw altered();
  });
}
