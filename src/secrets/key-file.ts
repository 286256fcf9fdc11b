import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, open, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Environment } from "../../sdk/contract/connection-formats.js";
import { DagwireError, messageOf } from "../../sdk/contract/index.js";
import { KeyRing } from "./key-ring.js";

export interface LoadedKeys {
  keys: KeyRing;
  /** Removes the key file if this start made it, so that a refused start leaves no wrong key to be taken for the right one. */
  discard(): Promise<void>;
}

/** The file appears whole or not at all, and is on disk before anything is sealed with it. False if another made it first. */
async function createKeyFile(file: string): Promise<boolean> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomBytes(6).toString("hex")}`;
  const handle = await open(draft, "wx", 0o600);
  let created = true;
  try {
    await handle.writeFile(`${randomBytes(32).toString("base64")}\n`);
    await handle.sync();
    await link(draft, file).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "EEXIST") throw error;
      created = false;
    });
  } finally {
    await handle.close();
    await rm(draft);
  }
  const folder = await open(dirname(file));
  await folder.sync().finally(() => folder.close());
  return created;
}

export async function loadKeys(env: Environment, dataDir: string | undefined): Promise<LoadedKeys> {
  const { DAGWIRE_ENCRYPTION_KEY: given = "", DAGWIRE_LOST_KEYS: lost } = env;
  if (given || dataDir === undefined) {
    return { keys: new KeyRing(given, "DAGWIRE_ENCRYPTION_KEY", lost), discard: async () => {} };
  }
  const file = join(dataDir, "encryption.key");
  let list: string;
  let created: boolean;
  try {
    created = !existsSync(file) && (await createKeyFile(file));
    list = await readFile(file, "utf8");
  } catch (error) {
    throw new DagwireError("STARTUP_FAILED", `Cannot use the key file ${file}: ${messageOf(error)}.`);
  }
  return {
    keys: new KeyRing(list, "the data folder's encryption.key", lost),
    discard: async () => (created ? rm(file, { force: true }) : undefined),
  };
}
