import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { messageOf, type TaskError } from "../../../sdk/contract/index.js";
import { describeExit } from "../process.js";
import { type Answerer, channelAddress, openToken } from "./channel.js";
import { PythonOutput } from "./output.js";

const MAIN = fileURLToPath(new URL("../../airflow/bridge/main.py", import.meta.url));
const KEPT_OUTPUT = 2_000;

export type Exit = number | NodeJS.Signals;
type Own = { op: "next"; value?: unknown; error?: TaskError } | { op: "exited"; fork: string; exit: Exit };

/** An exception that a call raised in Python. Its stack is Python's. */
export class PythonError extends Error {}

export class PythonEnded extends Error {}

interface Call {
  order: { module: string; function: string; args: object };
  resolve(value: never): void;
  reject(error: Error): void;
}

export const defaultInterpreter = (): string => process.env.DAGWIRE_PYTHON || "python3";

/** Nothing of an idle Python process keeps Node alive, so whoever waits for one must. */
export function keepingAlive<Value>(promise: Promise<Value>): Promise<Value> {
  const timer = setInterval(() => {}, 2 ** 30);
  return promise.finally(() => clearInterval(timer));
}

/** A process that runs the bridge's main.py. It makes one call at a time, and ends when this process does. */
export class PythonProcess {
  pid: number | undefined;
  /** How it ended. */
  exit: Exit | undefined;
  /** Takes the requests of the code that it runs. */
  answer: Answerer<never> = () => null;
  /** Takes what it prints. By default the last of that is kept. */
  write = (text: string): void => {
    this.lastOutput = (this.lastOutput + text).slice(-KEPT_OUTPUT);
  };
  lastOutput = "";
  readonly output = new PythonOutput((text) => this.write(text));
  readonly forks = new Map<string, PythonProcess>();
  /** Resolves to its id once it takes calls. */
  readonly ready: Promise<number>;
  readonly exited: Promise<Exit>;
  private onExit!: (exit: Exit) => void;
  private readonly line = openToken<Own>((message) => this.receive(message));
  /** The first is being made. */
  private readonly calls: Call[] = [];
  private wake: ((order: Call["order"]) => void) | undefined;

  private constructor() {
    this.exited = new Promise((resolve) => {
      this.onExit = resolve;
    });
    // Its first message is the result of its start.
    this.ready = this.call("", "", {});
    this.ready.catch(() => {});
  }

  /** With `session`, it leads a session and a process group of its own. */
  static start(
    interpreter: string,
    options: { env: NodeJS.ProcessEnv; cwd?: string; session?: boolean },
  ): PythonProcess {
    const python = new PythonProcess();
    const env = {
      PYTHONIOENCODING: "utf-8",
      ...options.env,
      DAGWIRE_PYTHON_SOCKET: `${channelAddress()} ${python.line.token}`,
      DAGWIRE_PYTHON_OUTPUT: python.output.path,
    };
    // Unbuffered, so that output reaches the log at once, and with no bytecode written into the dags folder.
    const child = spawn(interpreter, ["-u", "-B", MAIN], {
      env,
      cwd: options.cwd,
      detached: options.session,
      stdio: ["ignore", "ignore", "pipe"],
    });
    python.pid = child.pid;
    child.stderr?.setEncoding("utf8").on("data", (text) => python.write(text));
    child.on("error", (error) => python.ended(127, `Cannot start ${interpreter}: ${messageOf(error)}`));
    child.on("close", (code, signal) => python.ended(code ?? (signal as NodeJS.Signals)));
    child.unref();
    return python;
  }

  call<Value>(module: string, name: string, args: object): Promise<Value> {
    const order = { module, function: name, args };
    return keepingAlive(
      new Promise<Value>((resolve, reject) => {
        if (this.exit !== undefined) return reject(new PythonEnded(`Python ${describeExit(this.exit)}`));
        this.calls.push({ order, resolve, reject });
        this.wake?.(order);
        this.wake = undefined;
      }),
    );
  }

  fork(session: boolean): PythonProcess {
    const fork = new PythonProcess();
    const { token } = fork.line;
    this.forks.set(token, fork);
    fork.exited.then(() => this.forks.delete(token));
    this.call("__main__", "fork", { token, output: fork.output.path, session }).catch((error) =>
      fork.ended(1, messageOf(error)),
    );
    return fork;
  }

  signal(signal: NodeJS.Signals): void {
    try {
      if (this.pid !== undefined && this.exit === undefined) process.kill(this.pid, signal);
    } catch {
      // It has just ended.
    }
  }

  private receive(message: Own): unknown {
    if (message.op === "exited") return this.forks.get(message.fork)?.ended(message.exit);
    if (message.op !== "next") return this.answer(message as never);
    const call = this.calls.shift();
    if (call?.order.module === "") {
      this.pid = message.value as number;
      this.output.open();
    }
    if (message.error) call?.reject(Object.assign(new PythonError(), message.error));
    else call?.resolve(message.value as never);
    return (
      this.calls[0]?.order ??
      new Promise((resolve) => {
        this.wake = resolve;
      })
    );
  }

  private ended(exit: Exit, problem = `Python ${describeExit(exit)}`): void {
    if (this.exit !== undefined) return;
    this.exit = exit;
    this.line.close();
    this.output.close();
    for (const { reject } of this.calls.splice(0)) reject(new PythonEnded(problem));
    // With their parent gone, nothing would report their end.
    for (const fork of this.forks.values()) {
      fork.signal("SIGKILL");
      fork.ended("SIGKILL");
    }
    this.onExit(exit);
  }
}
