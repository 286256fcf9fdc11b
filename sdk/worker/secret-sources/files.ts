// Connections and variables in a folder, as Kubernetes, Docker and Vault's agent mount them.
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { connectionFromFields, parseConnection } from "../../contract/connection-formats.js";
import { DagwireError, messageOf } from "../../contract/index.js";
import type { SecretSource } from "./source.js";

const ABSENT = ["ENOENT", "ENOTDIR", "ENAMETOOLONG"];

/** Without a byte-order mark, and without the line end that editors and `echo` add. */
async function readValue(file: string): Promise<string> {
  return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file)).replace(/(?<![\r\n])[\r\n]+$/, "");
}

/** Kubernetes keeps its own versions of a mounted secret beside the keys, under names that start with dots. */
async function readFields(folder: string): Promise<Record<string, string>> {
  const names = (await readdir(folder)).filter((name) => !name.startsWith("."));
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await readValue(join(folder, name))])));
}

export function filesIn(root: string): SecretSource {
  const read = async <Value>(
    path: string,
    use: (file: string, isFolder: boolean) => Promise<Value>,
  ): Promise<Value | undefined> => {
    const file = join(root, path);
    try {
      const found = await stat(file).catch((error) =>
        ABSENT.includes(error.code) ? undefined : Promise.reject(error),
      );
      // A folder that is not mounted must not look like one without this entry.
      if (!found) await stat(root);
      return found && (await use(file, found.isDirectory()));
    } catch (error) {
      if (error instanceof DagwireError) throw error;
      throw new DagwireError("UNAVAILABLE", `Cannot read ${path} in DAGWIRE_SECRETS_DIR: ${messageOf(error)}.`);
    }
  };
  return {
    name: "DAGWIRE_SECRETS_DIR",
    connection: (id) =>
      read(`connections/${id}`, async (file, isFolder) =>
        isFolder ? connectionFromFields(id, await readFields(file)) : parseConnection(id, await readValue(file)),
      ),
    variable: (key) => read(`variables/${key}`, async (file, isFolder) => (isFolder ? undefined : readValue(file))),
  };
}
