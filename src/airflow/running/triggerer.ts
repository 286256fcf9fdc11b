import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, type Outcome } from "../../../sdk/contract/index.js";
import type { AirflowRequest } from "../../operators/python/airflow-messages.js";
import { openToken } from "../../operators/python/channel.js";
import type { PythonProcess } from "../../operators/python/process.js";
import { loadFile } from "../loading/load-file.js";
import { detailsOf } from "./details.js";
import type { PythonJob } from "./job.js";
import { type Resume, readPause, writePause } from "./pause.js";

/** Spaces out the restarts of a trigger that kills its process. */
const RESTART_MS = 1_000;
const IDLE_MS = 15_000;

type Message = { op: "log"; text: string } | { op: "fired"; resume: Resume } | AirflowRequest;

/** One asyncio process, for as many triggers as there are. It ends when it has had none for a while. */
class TriggerProcess {
  private readonly python: Promise<PythonProcess>;
  /** How to fail each watch, by its token. */
  private readonly watches = new Map<string, (error: unknown) => void>();
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    first: PythonJob,
    needsFile: boolean,
    private readonly onEnd: () => void,
  ) {
    this.python = this.start(first, needsFile);
    this.python.catch(onEnd);
  }

  async fire(work: PythonJob, args: object, signal: AbortSignal): Promise<Resume> {
    clearTimeout(this.idleTimer);
    const answer = work.answerer();
    let fired!: (resume: Resume) => void;
    const { token, close } = openToken<Message>((message) => {
      if (message.op === "airflow") return answer(message);
      return message.op === "log" ? work.reporter.write(message.text) : fired(message.resume);
    });
    const call = (name: string, more?: object): Promise<unknown> =>
      this.python.then((python) => python.call("dagwire_triggers", name, { token, ...more }));
    try {
      return await new Promise((resolve, reject) => {
        signal.throwIfAborted();
        fired = resolve;
        this.watches.set(token, reject);
        signal.addEventListener("abort", () => {
          call("cancel").catch(() => {});
          reject(signal.reason);
        });
        call("watch", args).catch(reject);
      });
    } finally {
      close();
      this.watches.delete(token);
      if (this.watches.size === 0) this.idleTimer = setTimeout(() => this.end(), IDLE_MS).unref();
    }
  }

  private async start({ runtime: { interpreter }, source, reporter }: PythonJob, needsFile: boolean) {
    const airflow = await interpreter.ready;
    const python = interpreter.fork();
    python.exited.then(() => {
      this.onEnd();
      for (const fail of this.watches.values()) fail(new Error("Its process ended."));
    });
    if (needsFile) await loadFile(python, source, airflow, reporter, true);
    return python;
  }

  private end(): void {
    this.onEnd();
    this.python.then((python) => python.signal("SIGKILL")).catch(() => {});
  }
}

/** Runs deferred tasks' triggers. The providers' share one process, and a DAG file's own share one that has loaded it. */
export class Triggerer {
  private readonly processes = new Map<string, TriggerProcess>();

  async watch(work: PythonJob, signal: AbortSignal): Promise<void> {
    const outcome = await this.follow(work, signal).catch(async (error): Promise<Outcome> => {
      if (!signal.aborted) work.reporter.write(`WARN The trigger will be started again. ${messageOf(error)}\n`);
      await sleep(RESTART_MS, undefined, { signal }).catch(() => {});
      return { status: "disowned" };
    });
    work.reporter.finish(outcome);
  }

  private async follow(work: PythonJob, signal: AbortSignal): Promise<Outcome> {
    const pause = await readPause(work.job, work.reporter);
    const { deferral, startedAt } = pause;
    if (deferral && !pause.resume) {
      const { ti } = detailsOf(work.job, { folder: work.source.liveFolder, startedAt });
      const resume = await this.processFor(work, deferral.classpath).fire(work, { deferral, ti }, signal);
      await writePause({ ...pause, resume }, work.reporter);
    }
    return { status: "waiting", delayMs: 0 };
  }

  private processFor(work: PythonJob, classpath: string): TriggerProcess {
    const { digest, file } = work.source;
    const needsFile = !classpath.startsWith("airflow.") && file.endsWith(".py");
    const key = needsFile ? digest + file : "";
    const shared: TriggerProcess =
      this.processes.get(key) ??
      new TriggerProcess(work, needsFile, () => this.processes.get(key) === shared && this.processes.delete(key));
    this.processes.set(key, shared);
    return shared;
  }
}
