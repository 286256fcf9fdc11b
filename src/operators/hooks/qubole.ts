import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { DagwireError, type JsonObject, parseWith } from "../../../sdk/contract/index.js";
import { badConnection, baseUrlOf, connectionOfType, type HookContext, unreachable } from "./connection.js";
import { describeReply, retryingFetch } from "./retrying-fetch.js";
import { openTransport, type Send, withTransport } from "./transport/index.js";

export const FINAL_STATUSES = ["done", "error", "cancelled"];
/** 449 means that the data is not there yet. */
const READ_RULE = { statuses: [429, 449, 502, 503, 504], unanswered: true };
/** After any other failure the command may have been taken, and must not be sent twice. */
const WRITE_RULE = { statuses: [429], unanswered: false };
const MAX_POLL_MS = 10_000;

const Command = v.pipe(v.string(), v.parseJson(), v.object({ id: v.number(), status: v.string() }));
const Results = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ results: v.nullish(v.string()), result_location: v.nullish(v.array(v.string())) }),
);

export type QuboleCommand = v.InferOutput<typeof Command>;

export interface QuboleHook {
  /** Posts a command with the fields of Qubole's API: `command_type`, `query`, `label` and so on. */
  submit(command: JsonObject): Promise<QuboleCommand>;
  status(id: number): Promise<QuboleCommand>;
  /** Resolves once the command is `done`, `error` or `cancelled`. If the task is cancelled, kills the command. */
  wait(id: number): Promise<QuboleCommand>;
  kill(id: number): Promise<void>;
  logs(id: number): Promise<string>;
  /** Small results come as text. Large ones stay in object storage, at `locations`. */
  results(id: number): Promise<{ text?: string; locations?: string[] }>;
  /** Sends a GET to any other path of the API, and returns the body. */
  get(path: string): Promise<string>;
}

export async function quboleHook(context: HookContext, connectionId = "qubole_default"): Promise<QuboleHook> {
  const connection = await connectionOfType(context, connectionId, ["qubole"]);
  if (!connection.password) throw badConnection(connection, "needs the API token as its password");
  const base = baseUrlOf(connection, "https");
  base.pathname = base.pathname.replace(/(api\/(v1\.2\/)?)?$/, "api/v1.2/");
  const headers = {
    "X-AUTH-TOKEN": connection.password,
    accept: "application/json",
    "content-type": "application/json",
  };

  const settings = { owner: `the connection ${connection.id}` };
  const reads = openTransport(context, settings);
  const ended = new AbortController();
  context.onEnd(() => ended.abort());
  const stopped = AbortSignal.any([context.signal, ended.signal]);

  async function send(method: string, path: string, signal: AbortSignal, body?: JsonObject): Promise<string> {
    const request = { method, headers, signal, body: body && JSON.stringify(body) };
    const url = new URL(base.href + path);
    const rule = method === "POST" ? WRITE_RULE : READ_RULE;
    const through = (transport: Send) => retryingFetch(url, request, rule, transport);
    // A slow submission, and the kill that follows it, may outlast a cancelled attempt.
    const replying = method === "GET" ? through(reads) : withTransport(context, settings, through);
    const reply = await replying.catch((error) => {
      signal.throwIfAborted();
      throw unreachable(connection, error);
    });
    if (reply.status < 300) return reply.text;
    throw new DagwireError("UNAVAILABLE", `Qubole answered ${method} ${path} with ${describeReply(reply)}`);
  }

  const get = (path: string): Promise<string> => send("GET", path, stopped);
  const commandOf = (text: string): QuboleCommand => parseWith(Command, text, "Qubole's answer", "UNAVAILABLE");
  const status = async (id: number): Promise<QuboleCommand> => commandOf(await get(`commands/${id}`));
  const kill = async (id: number): Promise<void> => {
    await send("PUT", `commands/${id}`, AbortSignal.timeout(10_000), { status: "kill" });
  };

  async function poll(id: number): Promise<QuboleCommand> {
    let known = "";
    for (let pause = 500; ; pause = Math.min(pause * 2, MAX_POLL_MS)) {
      const command = await status(id);
      if (command.status !== known) context.log(`Qubole command ${id}: ${command.status}`);
      if (FINAL_STATUSES.includes(command.status)) return command;
      known = command.status;
      await sleep(pause, undefined, { signal: stopped });
    }
  }

  return {
    get,
    status,
    kill,
    async submit(command) {
      stopped.throwIfAborted();
      // A cancellation does not cut this short, because without the id the command could not be killed.
      return commandOf(await send("POST", "commands", AbortSignal.timeout(300_000), command));
    },
    wait(id) {
      const waiting = poll(id).catch(async (error) => {
        if (!context.signal.aborted) throw error;
        await kill(id);
        throw context.signal.reason;
      });
      context.onEnd(() => context.signal.aborted && waiting.catch(() => {}));
      return waiting;
    },
    logs: (id) => get(`commands/${id}/logs`),
    async results(id) {
      const found = parseWith(
        Results,
        await get(`commands/${id}/results?inline=true`),
        "Qubole's answer",
        "UNAVAILABLE",
      );
      return found.result_location ? { locations: found.result_location } : { text: found.results ?? "" };
    },
  };
}
