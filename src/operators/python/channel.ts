// The worker's end of dagwire_channel.py: a line of JSON in and a line out. A secret token says who is asking.
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { messageOf } from "../../../sdk/contract/index.js";
import { exactJson } from "./exact-json.js";

export interface PythonMessage {
  op: string;
  token: string;
}
export type Answerer<Message = PythonMessage> = (message: Message) => unknown;

const answerers = new Map<string, Answerer>();
let address: string | undefined;

async function reply(socket: Socket, line: string): Promise<void> {
  try {
    const message: PythonMessage = JSON.parse(line);
    const answer = answerers.get(message.token);
    socket.write(`${exactJson(answer ? { value: await answer(message) } : { error: "The task has ended" })}\n`);
  } catch (error) {
    socket.write(`${JSON.stringify({ error: messageOf(error) })}\n`);
  }
}

/** Where this process listens. A leading "@" marks one of Linux's sockets that have no file to be left behind. */
export function channelAddress(): string {
  if (address) return address;
  const name = `dagwire-${randomUUID()}`;
  // Node 20 pads a Linux name to its full length, and Python does not. The temporary folder's path may be too long.
  const path = process.platform === "linux" ? `@${name}`.padEnd(108, "-") : `/tmp/${name}`;
  if (!path.startsWith("@")) process.once("exit", () => rmSync(path, { force: true }));
  const server = createServer((socket) => {
    // A broken connection means that the asker has died, which concerns no other request.
    const drop = (): unknown => socket.destroy();
    createInterface(socket.unref().on("error", drop))
      .on("error", drop)
      .on("line", (line) => reply(socket, line));
  });
  server.listen(path.replace("@", "\0")).unref();
  address = path;
  return address;
}

/** Answers whoever presents the new token, until it is closed. */
export function openToken<Message>(answer: Answerer<Message>): { token: string; close(): void } {
  const token = randomUUID();
  answerers.set(token, answer as Answerer);
  return { token, close: () => answerers.delete(token) };
}
