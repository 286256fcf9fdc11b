import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import type { AddressInfo, Server } from "node:net";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const SERVICES = process.env.DAGWIRE_SERVICES_DIR ?? join(homedir(), ".cache/dagwire/services");

/** An absolute path, or one inside the folder that `.ci/install-services` fills. */
export function installed(path: string) {
  const full = path.startsWith("/") ? path : join(SERVICES, path);
  if (!existsSync(full)) throw new Error(`${full} is missing. Run .ci/install-services.`);
  return full;
}

export async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** Self-signed, for 127.0.0.1 or the given names. */
export async function makeCertificate(folder: string, names = "IP:127.0.0.1") {
  const [certFile, keyFile] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const request = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=${names}`;
  await promisify(execFile)("openssl", [...request.split(" "), "-keyout", keyFile, "-out", certFile]);
  return { certFile, keyFile };
}

/** Owns the programs and folders of one test file. */
export class Programs {
  private readonly cleanups: (() => unknown)[] = [];

  folder() {
    const folder = mkdtempSync(join(tmpdir(), "dagwire-services-"));
    this.onStop(() => rmSync(folder, { recursive: true, force: true }));
    return folder;
  }

  onStop(cleanup: () => unknown) {
    this.cleanups.push(cleanup);
  }

  /** Resolves once `ready` gives something truthy, and rejects with the program's output if it ends first. */
  async start(program: string, args: string[], ready: () => unknown, options: { env?: object; cwd?: string } = {}) {
    // The kernel ends the program even if this process is killed before its clean-ups.
    const child = spawn("setpriv", ["--pdeathsig", "KILL", program, ...args], {
      cwd: options.cwd,
      env: { ...process.env, ...options.env },
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        output = (output + text).slice(-6_000);
      });
    }
    const exited = once(child, "exit");
    const stop = (signal: NodeJS.Signals = "SIGKILL") => {
      child.kill(signal);
      return exited;
    };
    this.onStop(stop);
    while (!(await (async () => ready())().catch(() => false))) {
      if ((child.exitCode ?? child.signalCode) !== null) throw new Error(`${program} ended:\n${output}`);
      await sleep(200);
    }
    return { stop, exited, output: () => output };
  }

  async stop() {
    for (const cleanup of this.cleanups.splice(0).reverse()) await cleanup();
  }
}
