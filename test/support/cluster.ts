// Servers and workers as real processes, with a relay on every link between them.
import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { type Client, type ClientOptions, createClient } from "dagwire";
import { type Relay, startRelay } from "./relay.js";

const CLI = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));
const KEPT_OUTPUT = 200_000;

/** Resolves with the first truthy value that `look` gives. */
export async function until<Value>(what: string, look: () => Value | Promise<Value>, withinMs = 50_000) {
  for (const deadline = performance.now() + withinMs; performance.now() < deadline; await sleep(20)) {
    const value = await look();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** One `dagwire` command, which can be started again after it has ended. */
export class Member {
  /** The relays that its own connections go through. */
  readonly links: Relay[] = [];
  /** Where a server listens, while it does. */
  port: number | undefined;
  /** The end of what it has printed, in all its lives. */
  output = "";
  /** How often it has exited without being told to. */
  crashes = 0;
  exited: Promise<number | null> = Promise.resolve(null);
  #child: ChildProcess | undefined;
  #toldToEnd = false;
  #started = false;

  constructor(
    readonly name: string,
    readonly command: () => { args: string[]; env: NodeJS.ProcessEnv; cwd: string },
  ) {}

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  get pid() {
    return this.#child?.pid;
  }

  launch() {
    const { args, ...options } = this.command();
    const child = spawn(process.execPath, [CLI, ...args], { ...options, stdio: ["ignore", "pipe", "pipe"] });
    this.#child = child;
    this.#toldToEnd = this.#started = false;
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        this.output = (this.output + text).slice(-KEPT_OUTPUT);
        const started = this.#child === child && /listening on \S+:(\d+)|worker is ready/.exec(text);
        if (started) [this.#started, this.port] = [true, Number(started[1]) || undefined];
      });
    }
    this.exited = once(child, "exit").then(([code, signal]) => {
      this.#child = this.port = undefined;
      if (signal && !this.#toldToEnd) this.output += `\nEnded by ${signal}.\n`;
      if (!this.#toldToEnd) this.crashes++;
      return code;
    });
  }

  /** Resolves once a server listens, or a worker has registered its DAGs. */
  async start() {
    this.launch();
    await until(`${this.name} to start`, () => this.#started || !this.#child, 120_000);
    if (!this.#started) throw new Error(`${this.name} did not start: ${this.output}`);
    return this;
  }

  signal(signal: "SIGSTOP" | "SIGCONT") {
    this.#child?.kill(signal);
  }

  /** Resolves with its exit code. */
  end(signal: "SIGTERM" | "SIGKILL") {
    this.#toldToEnd = true;
    this.#child?.kill(signal);
    return this.exited;
  }

  async leads() {
    if (!this.port) return false;
    const reply = await fetch(`${this.url}/readyz`, { signal: AbortSignal.timeout(1_000) }).catch(() => undefined);
    return reply?.status === 200;
  }
}

export interface ClusterOptions {
  /** With PostgreSQL there are two servers, and with SQLite one. */
  databaseUrl?: string;
  /** The workers' folder. */
  dags: string;
  /** By default so long that no slow restart costs a task. */
  workerLease?: string;
  /** Added to the servers' environment. */
  env?: NodeJS.ProcessEnv;
}

export type Cluster = Awaited<ReturnType<typeof createCluster>>;

/** Nothing runs until `start` is called. Every process has `folder` as its working directory. */
export async function createCluster({ databaseUrl, dags, workerLease = "10m", env }: ClusterOptions) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "dagwire-cluster-")));
  const token = randomBytes(24).toString("hex");
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("DAGWIRE_")));
  const relays: Relay[] = [];
  const clients: Client[] = [];
  const servers: Member[] = [];
  const workers: Member[] = [];
  const link = async (target: () => number | undefined) => {
    const relay = await startRelay(target);
    relays.push(relay);
    return relay;
  };
  const linkToServers = () => Promise.all(servers.map((server) => link(() => server.port)));

  for (const name of databaseUrl ? ["server-1", "server-2"] : ["server"]) {
    const database = databaseUrl ? new URL(databaseUrl) : undefined;
    const server = new Member(name, () => ({
      args: ["server", "--port", "0", "--data", name],
      cwd: folder,
      env: {
        ...inherited,
        DAGWIRE_DATABASE_URL: database?.href,
        DAGWIRE_ADMIN_TOKEN: token,
        DAGWIRE_ENCRYPTION_KEY: token,
        DAGWIRE_WORKER_LEASE: workerLease,
        ...env,
      },
    }));
    if (database) {
      const port = Number(database.port);
      const relay = await link(() => port);
      database.port = String(relay.port);
      server.links.push(relay);
    }
    servers.push(server);
  }

  const killAll = () => Promise.all([...workers, ...servers].map((member) => member.end("SIGKILL")));
  process.on("exit", killAll);

  const cluster = {
    folder,
    token,
    servers,
    workers,
    /** For `openStore`, which on SQLite needs the server to have ended. */
    storeOptions: databaseUrl ? { databaseUrl } : { file: join(folder, "server", "dagwire.db") },
    /** The lines that tasks have appended to a file. */
    lines: (name: string) =>
      existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8").split("\n").slice(0, -1) : [],
    touch: (name: string) => writeFileSync(join(folder, name), ""),
    /** The first of these servers that is found to lead. */
    leader: (among = servers) =>
      until("a leader", async () => {
        const leading = await Promise.all(among.map((server) => server.leads()));
        return among[leading.indexOf(true)];
      }),
    async addWorker(flags: string[] = []) {
      const links = await linkToServers();
      const name = `worker-${workers.length + 1}`;
      const worker = new Member(name, () => ({
        args: ["worker", "--dags", dags, "--name", name, ...flags],
        cwd: folder,
        env: { ...inherited, DAGWIRE_URL: links.map(({ url }) => url).join(), DAGWIRE_TOKEN: token },
      }));
      worker.links.push(...links);
      workers.push(worker);
      return worker.start();
    },
    async addClient(options: ClientOptions = {}) {
      const links = await linkToServers();
      const client = createClient({ url: links.map(({ url }) => url), token, connectTimeoutMs: 50_000, ...options });
      clients.push(client);
      return { client, links };
    },
    async start(workerCount: number, flags?: string[]) {
      const added = Array.from({ length: workerCount }, () => cluster.addWorker(flags));
      await Promise.all([...servers.map((server) => server.start()), ...added]);
    },
    /** Ends every process. A worker's watchdog then ends its tasks. */
    async halt() {
      await Promise.all(clients.splice(0).map((client) => client.close()));
      await killAll();
      for (const relay of relays.splice(0)) relay.close();
      process.off("exit", killAll);
    },
    async remove() {
      await cluster.halt();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return cluster;
}
