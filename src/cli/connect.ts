import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { type Client, createClient } from "../../sdk/client/index.js";
import { DagwireError } from "../../sdk/contract/errors.js";
import { ADMIN_TOKEN_FILE, DEFAULT_DATA, DEFAULT_PORT, URL_FILE } from "../server/data-folder.js";
import { savedSignIn } from "./credentials.js";
import { type OutputFlags, warn } from "./output.js";

const CONNECT_TIMEOUT_MS = 1_000;

export interface ServerFlags {
  url?: string;
  token?: string;
  data?: string;
}

export function withServerFlags(command: Command): Command {
  return command
    .optionsGroup("Server:")
    .option("--url <url>", "the server, or several with commas between (default: DAGWIRE_URL, or the data folder's)")
    .option("--token <token>", "the access token (default: DAGWIRE_TOKEN, or the data folder's)")
    .option("--data <folder>", "the data folder of a server on this machine", DEFAULT_DATA)
    .optionsGroup("Options:");
}

function readSetting(folder: string, name: string): string | undefined {
  const file = join(folder, name);
  return existsSync(file) ? readFileSync(file, "utf8").trim() : undefined;
}

function originOf(url: string): string {
  return URL.canParse(url) ? new URL(url).origin.replace("//localhost:", "//127.0.0.1:") : url;
}

export function originsOf(urls: string[]): string[] {
  return urls.map(originOf);
}

function noLocalServer({ data = DEFAULT_DATA }: ServerFlags): string {
  const advice = "Run `dagwire start` here, or name a server with --url and --token (DAGWIRE_URL and DAGWIRE_TOKEN).";
  return `No server is running on the data folder ${data}. ${advice}`;
}

function namedUrl(flags: ServerFlags): string | undefined {
  return flags.url || process.env.DAGWIRE_URL;
}

export function serverUrls(flags: ServerFlags): string[] {
  const urls =
    namedUrl(flags) || (readSetting(flags.data ?? DEFAULT_DATA, URL_FILE) ?? `http://127.0.0.1:${DEFAULT_PORT}`);
  return urls.split(",").map((each) => each.trim());
}

/** A sign-in's token goes only to its own server, and the data folder's to the server that runs on that folder. */
export function resolveServer(flags: ServerFlags): { url: string[]; token: string } {
  const { DAGWIRE_TOKEN, DAGWIRE_ADMIN_TOKEN } = process.env;
  const folder = flags.data ?? DEFAULT_DATA;
  const url = namedUrl(flags);
  const urls = serverUrls(flags);
  const token = flags.token || DAGWIRE_TOKEN || savedSignIn(originsOf(urls));
  if (token) return { url: urls, token };
  const localUrl = readSetting(folder, URL_FILE);
  if (!url && !localUrl) throw new DagwireError("UNAVAILABLE", noLocalServer(flags));
  const isLocal = localUrl && (!url || originOf(url) === originOf(localUrl));
  const adminToken = isLocal && (DAGWIRE_ADMIN_TOKEN || readSetting(folder, ADMIN_TOKEN_FILE));
  if (adminToken) return { url: [localUrl], token: adminToken };
  throw new DagwireError(
    "UNAUTHENTICATED",
    `${url || localUrl} needs a token. Pass --token, set DAGWIRE_TOKEN, or run \`dagwire login\`.`,
  );
}

/** The client knows which address failed, but not where that address came from. */
function withAdvice(error: unknown, flags: ServerFlags): unknown {
  if (!(error instanceof DagwireError)) return error;
  if (
    error.code === "UNAUTHENTICATED" &&
    !flags.token &&
    !process.env.DAGWIRE_TOKEN &&
    savedSignIn(originsOf(serverUrls(flags)))
  ) {
    return new DagwireError(error.code, "Your sign-in has ended. Run `dagwire login`.", { cause: error });
  }
  if (error.code !== "UNAVAILABLE") return error;
  // Only a refusal shows that nothing listens. A server that was killed leaves its URL in the folder.
  const advice = namedUrl(flags)
    ? "Start the server, or correct --url or DAGWIRE_URL."
    : error.message.includes("ECONNREFUSED")
      ? noLocalServer(flags)
      : "Look in the server's log, and try again.";
  return new DagwireError("UNAVAILABLE", `${error.message} ${advice}`, { cause: error });
}

export async function withClient<Value>(flags: ServerFlags, use: (client: Client) => Promise<Value>): Promise<Value> {
  const client = createClient({ ...resolveServer(flags), connectTimeoutMs: CONNECT_TIMEOUT_MS });
  let connected = false;
  let reached = false;
  client.onStatus((status, error) => {
    if (connected && error?.code === "UNAVAILABLE") warn(`${error.message} Reconnecting.`);
    connected = status === "connected";
    reached ||= connected;
  });
  try {
    return await use(client);
  } catch (error) {
    throw reached ? error : withAdvice(error, flags);
  } finally {
    await client.close();
  }
}

/** Adds a command that talks to a server. `usage` is its name and arguments, which `run` gets after the flags. */
export function apiCommand<Flags = object, Arguments extends unknown[] = [string, string]>(
  parent: Command,
  usage: string,
  description: string,
  run: (client: Client, flags: Flags & OutputFlags, ...values: Arguments) => Promise<void>,
): Command {
  const command = parent.command(usage).description(description).option("--json", "print JSON for scripts");
  return withServerFlags(command).action(() => {
    const flags = command.opts() as Flags & OutputFlags & ServerFlags;
    return withClient(flags, (client) => run(client, flags, ...(command.processedArgs as Arguments)));
  });
}

/** `advice` is the command that lists what there is. */
export function found<Value>(value: Value | null, what: string, advice: string): Value {
  if (value === null) throw new DagwireError("NOT_FOUND", `There is no ${what}. See \`dagwire ${advice}\`.`);
  return value;
}

/** A mistyped `--dag` would look like a DAG with no history. It is no error: the DAG may be gone, or yet to come. */
export async function warnOfUnknownDags(client: Client, ids: string | string[] = []): Promise<void> {
  for (const id of [ids].flat())
    if (!(await client.dags.get(id))) warn(`There is no DAG "${id}". See \`dagwire dags list\`.`);
}
