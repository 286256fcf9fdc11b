// Airflow itself, with LocalExecutor, on loopback: for the comparison, the benchmark and the cut-over.
import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { openSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { killGroup } from "#src/operators/process-tree.js";
import { freePort } from "../../support/ports.js";
import { python } from "./python.js";

const PARTS = {
  "api-server": [],
  scheduler: ["--skip-serve-logs"],
  "dag-processor": [],
  triggerer: ["--skip-serve-logs"],
};

export async function until<Value>(what: string, limitMs: number, check: () => Promise<Value>): Promise<Value> {
  for (const deadline = Date.now() + limitMs; Date.now() < deadline; await sleep(500)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

export interface AirflowOptions {
  /** Holds dags/ and plugins/, and gets the logs. */
  home: string;
  /** An empty PostgreSQL database. */
  databaseUrl: string;
  parts?: (keyof typeof PARTS)[];
  env?: Record<string, string>;
}

export async function startAirflow({ home, databaseUrl, parts, env: more }: AirflowOptions) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = {
    ...process.env,
    PATH: dirname(python) + delimiter + process.env.PATH,
    NO_PROXY: "*",
    PYTHONDONTWRITEBYTECODE: "1",
    AIRFLOW_HOME: home,
    AIRFLOW__CORE__LOAD_EXAMPLES: "False",
    AIRFLOW__CORE__PARALLELISM: "16",
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS: "True",
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: databaseUrl.replace("postgresql:", "postgresql+psycopg2:"),
    AIRFLOW__API__HOST: "127.0.0.1",
    AIRFLOW__API__PORT: String(port),
    AIRFLOW__API__BASE_URL: url,
    AIRFLOW__API_AUTH__JWT_SECRET: randomBytes(64).toString("base64"),
    ...more,
  };
  await promisify(execFile)(python, ["-m", "airflow", "db", "migrate"], { env });
  const sessions = (parts ?? (Object.keys(PARTS) as (keyof typeof PARTS)[])).map((part) => {
    const log = openSync(join(home, `${part}.log`), "w");
    const args = ["-m", "airflow", part, ...PARTS[part]];
    return spawn(python, args, { env, detached: true, stdio: ["ignore", log, log] }).pid as number;
  });
  const stop = () => Promise.all(sessions.map(killGroup));
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop().then(() => process.exit(1)));

  const signIn = () =>
    fetch(`${url}/auth/token`).then(
      (reply) => reply.json(),
      () => undefined,
    );
  const { access_token: token } = await until("Airflow's API", 300_000, signIn).catch(async (error) => {
    await stop();
    throw error;
  });
  async function api(method: string, path: string, body?: object) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const reply = await fetch(`${url}/api/v2/${path}`, { method, headers, body: body && JSON.stringify(body) });
    if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status} ${await reply.text()}`);
    return reply.json();
  }
  return { url, token: token as string, sessions, api, stop };
}
