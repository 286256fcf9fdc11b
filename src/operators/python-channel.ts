// The task's end of dagwire_channel.py: a line of JSON in and a line out, on a connection for each request.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { messageOf } from "../../sdk/contract/index.js";
import type { OperatorTask } from "./executor.js";
import { scratchFolder } from "./process.js";

/** The longest path of a Unix socket on macOS. Linux allows four bytes more. */
const MAX_PATH_BYTES = 103;

/** In a folder that only this user can enter, since the socket hands out secrets. */
function socketPath(task: OperatorTask): string {
  const usual = join(scratchFolder(task), "socket");
  if (Buffer.byteLength(usual) <= MAX_PATH_BYTES) return usual;
  const folder = mkdtempSync("/tmp/dagwire-");
  task.context.onEnd(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, "socket");
}

/** Answers requests until the attempt ends. Resolves to the socket's path. */
export async function servePython<Message>(
  task: OperatorTask,
  answer: (message: Message) => Promise<unknown>,
): Promise<string> {
  async function reply(line: string): Promise<string> {
    try {
      return JSON.stringify({ value: await answer(JSON.parse(line)) });
    } catch (error) {
      return JSON.stringify({ error: messageOf(error) });
    }
  }

  task.context.signal.throwIfAborted();
  const open = new Set<Socket>();
  const server = createServer((socket) => {
    open.add(socket);
    // A broken connection means that the asker has died, which concerns no other request.
    const drop = (): unknown => socket.destroy();
    socket.on("error", drop).on("close", () => open.delete(socket));
    createInterface(socket)
      .on("error", drop)
      .once("line", async (line) => socket.end(`${await reply(line)}\n`));
  });
  const path = socketPath(task);
  task.context.onEnd(() => {
    server.close();
    for (const socket of open) socket.destroy();
  });
  await once(server.listen(path), "listening");
  return path;
}
