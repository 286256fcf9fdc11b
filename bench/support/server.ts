import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { freePort } from "../../test/support/ports.js";
import { type Postgres, runSql } from "../../test/support/postgres.js";
import { PROFILING } from "./figures.js";

export const CLI = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));

const READY_WITHIN_MS = 120_000;

export interface BenchServer {
  url: string;
  token: string;
  pid: number;
  data: string;
  /** From its launch until `/readyz` answered. */
  readyAfterMs: number;
  /** Ends the process, and keeps its data. */
  halt(signal?: NodeJS.Signals): Promise<void>;
  /** Ends the process, and deletes its data folder. */
  stop(): Promise<void>;
}

export async function newDatabase(postgres: Postgres): Promise<string> {
  const name = `bench_${randomBytes(6).toString("hex")}`;
  await runSql(postgres.url, `CREATE DATABASE ${name}`);
  return postgres.url.replace(/[^/]*$/, name);
}

/** Runs `dagwire start` on a dags folder or, without one, `dagwire server`, with default settings. */
export async function launch(
  options: { dags?: string; databaseUrl?: string; data?: string; port?: number; token?: string } = {},
): Promise<BenchServer> {
  const { dags, databaseUrl = "", data = mkdtempSync(join(tmpdir(), "dagwire-bench-")) } = options;
  const { port = await freePort(), token = randomBytes(24).toString("hex") } = options;
  const url = `http://127.0.0.1:${port}`;
  const command = [...(dags ? ["start", "--dags", dags] : ["server"]), "--data", data, "--port", String(port)];
  const env = { ...process.env, DAGWIRE_DATABASE_URL: databaseUrl, DAGWIRE_ADMIN_TOKEN: token };
  const launchedAt = performance.now();
  const child = spawn(process.execPath, [...PROFILING, CLI, ...command], {
    env,
    stdio: ["ignore", "ignore", "inherit"],
  });
  const exited = once(child, "exit");
  const halt = async (signal: NodeJS.Signals = "SIGTERM"): Promise<void> => {
    child.kill(signal);
    await exited;
  };
  while (!(await fetch(`${url}/readyz`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || performance.now() > launchedAt + READY_WITHIN_MS) {
      await halt();
      throw new Error("The server did not get ready.");
    }
    await setTimeout(10);
  }
  const stop = async (): Promise<void> => {
    await halt();
    rmSync(data, { recursive: true, force: true });
  };
  return { url, token, pid: child.pid as number, data, readyAfterMs: performance.now() - launchedAt, halt, stop };
}
