import { execFile, execFileSync } from "node:child_process";
import { appendFileSync, chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { freePort } from "./ports.js";

export interface Postgres {
  url: string;
  /** Stops the server and keeps its data. "immediate" is a crash. */
  halt(mode?: "fast" | "immediate"): Promise<void>;
  /** Starts it again on the same port. */
  resume(): Promise<void>;
  restart(mode?: "fast" | "immediate"): Promise<void>;
  /** Stops the server and deletes its data. */
  stop(): Promise<void>;
}

/** The folder of the machine's PostgreSQL server programs, if it has any. */
export function findPostgres(): string | undefined {
  const debian = "/usr/lib/postgresql";
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...versions.map((v) => join(debian, v, "bin"))];
  return folders.find((folder) => ["initdb", "pg_ctl", "postgres"].every((name) => existsSync(join(folder, name))));
}

/** PostgreSQL refuses to run as root. */
function serverUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(execFileSync("id", [flag, "postgres"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

/** Starts a throwaway server on loopback, with PostgreSQL's default settings but for those given. */
export async function startPostgres(settings: Record<string, string | number> = {}): Promise<Postgres> {
  const programs = findPostgres();
  if (!programs) throw new Error("PostgreSQL's server programs (initdb, pg_ctl) were not found. Install PostgreSQL.");
  const folder = mkdtempSync(join(tmpdir(), "dagwire-postgres-"));
  const data = join(folder, "data");
  const user = serverUser();
  if (user) chownSync(folder, user.uid, user.gid);
  const run = async (program: string, ...args: string[]): Promise<void> => {
    const options = { ...user, cwd: folder, env: { ...process.env, LC_ALL: "C" } };
    await promisify(execFile)(join(programs, program), ["-D", data, ...args], options);
  };

  await run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync");
  const port = await freePort();
  const all = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", ...settings };
  for (const [name, value] of Object.entries(all))
    appendFileSync(join(data, "postgresql.conf"), `${name} = '${value}'\n`);

  const resume = (): Promise<void> => run("pg_ctl", "--wait", "--log", join(folder, "log"), "start");
  const halt = async (mode = "fast"): Promise<void> => {
    if (existsSync(join(data, "postmaster.pid"))) await run("pg_ctl", "--wait", "--mode", mode, "stop");
  };
  await resume();
  return {
    url: `postgresql://postgres@127.0.0.1:${port}/postgres`,
    halt,
    resume,
    restart: (mode) => halt(mode).then(resume),
    async stop() {
      await halt("immediate");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Runs SQL on a connection of its own. */
export async function runSql(url: string, sql: string): Promise<pg.QueryResult> {
  const client = new pg.Client(url);
  await client.connect();
  return client.query(sql).finally(() => client.end());
}
