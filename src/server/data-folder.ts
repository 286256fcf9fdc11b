// What a server leaves in its data folder for the command line to find.
import { randomBytes } from "node:crypto";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DagwireError } from "../../sdk/contract/errors.js";

export const DEFAULT_DATA = ".dagwire";
export const DEFAULT_PORT = 4800;
export const ADMIN_TOKEN_FILE = "admin-token";
export const URL_FILE = "url";
export const DATABASE_FILE = "dagwire.db";

/** `origin` names where the token came from. */
export function checkAdminToken(text: string, origin: string): string {
  const token = text.trim();
  if (/^[!-~]+$/.test(token)) return token;
  throw new DagwireError("STARTUP_FAILED", `${origin} must hold one token, of ASCII characters without spaces.`);
}

/** The first start makes the token. */
export async function loadAdminToken(data: string): Promise<string> {
  const file = join(data, ADMIN_TOKEN_FILE);
  try {
    await writeFile(file, `dw_${randomBytes(32).toString("base64url")}\n`, { flag: "wx", mode: 0o600, flush: true });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  return checkAdminToken(await readFile(file, "utf8"), file);
}

/** The admin token and the encryption keys, as far as this process can read them there. A task could read them too. */
export async function credentialsIn(data: string): Promise<string[]> {
  const read = (name: string): Promise<string> => readFile(join(data, name), "utf8").catch(() => "");
  const texts = await Promise.all([ADMIN_TOKEN_FILE, "encryption.key"].map(read));
  return texts.flatMap((text) => text.split(/[\s,]+/)).filter(Boolean);
}

/** Returns the function that takes the URL away again, unless another server has put its own there. */
export async function publishUrl(data: string, url: string): Promise<() => Promise<void>> {
  const file = join(data, URL_FILE);
  await writeFile(file, `${url}\n`);
  return async () => {
    const published = await readFile(file, "utf8").catch(() => "");
    if (published.trim() === url) await rm(file, { force: true });
  };
}
