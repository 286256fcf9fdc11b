// Each engine runs in a process of its own, and times a job whenever the benchmark asks.
import { fork } from "node:child_process";
import { once } from "node:events";
import { PROFILING } from "./figures.js";
import { type JobName, range, SIZES } from "./sizes.js";

export type Jobs = Partial<Record<JobName, () => Promise<unknown>>>;

/** The `many` job. Each caller submits its next run once the last is accepted, and gets back its end to wait for. */
export async function submitMany(submit: () => Promise<{ ended: Promise<unknown> }>): Promise<void> {
  const endings: Promise<unknown>[] = [];
  let submitted = 0;
  const call = async (): Promise<void> => {
    while (submitted++ < SIZES.runs) endings.push((await submit()).ended);
  };
  await Promise.all(range(SIZES.callers).map(call));
  await Promise.all(endings);
}

/** In the contestant's process. */
export function compete(jobs: Jobs, stop: () => Promise<unknown>): void {
  process.on("message", async (name: JobName) => {
    const start = performance.now();
    const job = jobs[name];
    await job?.();
    process.send?.(performance.now() - start);
  });
  process.once("disconnect", () => stop().finally(() => process.exit()));
  process.send?.(Object.keys(jobs));
}

export interface Contestant {
  jobs: JobName[];
  /** In milliseconds. */
  time(job: JobName): Promise<number>;
  stop(): Promise<void>;
}

const WITH_ONLY_LOOPBACK = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];

/** In the benchmark's process. `offline` gives the contestant a network of its own, with nothing but loopback. */
export async function enter(script: URL, env: Record<string, string>, offline = false): Promise<Contestant> {
  const node = [process.execPath, ...process.execArgv, ...PROFILING];
  const [execPath, ...execArgv] = offline ? [...WITH_ONLY_LOOPBACK, ...node] : node;
  const child = fork(script, {
    execPath,
    execArgv,
    env: { ...process.env, ...env },
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const exited = once(child, "exit");
  const died = exited.then(() => Promise.reject(new Error(`${script.pathname} ended early.`)));
  const answer = async <Value>(): Promise<Value> => (await Promise.race([once(child, "message"), died]))[0];
  return {
    jobs: await answer(),
    time(job) {
      child.send(job);
      return answer();
    },
    async stop() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}
