// The keys under which the code of dags folders, and their faults, are stored.
import { createHash } from "node:crypto";
import { inChunks } from "./in-chunks.js";
import type { Reader } from "./reader.js";

export const CODE_OWNER = "code:";

/** The owner in `PieceUse` that keeps the files of the code with this digest, for all versions that have it. */
export const ownerOfCode = (digest: string): string => CODE_OWNER + digest;

export function digestOfOwner(owner: string): string | undefined {
  return owner.startsWith(CODE_OWNER) ? owner.slice(CODE_OWNER.length) : undefined;
}

/** Those of the digests whose code some version still has. */
export async function digestsWithFiles(db: Reader, digests: string[]): Promise<string[]> {
  const found = await inChunks(digests, (part) =>
    db.dagVersion.findMany({ where: { code: { in: part }, files: { not: null } }, select: { code: true } }),
  );
  return found.map(({ code }) => code as string);
}

/** `source` is JSON text, as its column holds it. */
export function importErrorId(source: string, file: string): string {
  return createHash("sha256")
    .update(source + file)
    .digest("hex")
    .slice(0, 32);
}
