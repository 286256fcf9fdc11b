import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

/** Lets the Python processes that this one starts import this folder's modules. */
export function sharePythonModules(): void {
  const paths = [process.env.PYTHONPATH || [], fileURLToPath(new URL(".", import.meta.url))];
  process.env.PYTHONPATH = paths.flat().join(delimiter);
}

/** Joins `breakpoint()` in the Python processes that this one starts to its own terminal. */
export async function servePythonDebugger(): Promise<void> {
  const { env, stdin, stderr } = process;
  if (env.PYTHONBREAKPOINT !== undefined) return;
  // Only its owner can enter the folder, and so reach the socket.
  const folder = mkdtempSync(join(tmpdir(), "dagwire-pdb-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  env.DAGWIRE_DEBUGGER_SOCKET = join(folder, "socket");
  env.PYTHONBREAKPOINT = "dagwire_debugger.set_trace";
  sharePythonModules();

  const server = createServer({ allowHalfOpen: true }, (session) => {
    // Each breakpoint opens a session, and the keyboard belongs to the latest.
    stdin.unpipe().pipe(session);
    session.on("data", (text) => stderr.write(text)).on("error", () => session.destroy());
  });
  await once(server.unref().listen(env.DAGWIRE_DEBUGGER_SOCKET), "listening");
}
