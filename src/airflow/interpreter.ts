// Which Airflow is supported, and how it is started. Its task runner's interfaces are private, and change between versions.
import { dirname } from "node:path";
import { messageOf } from "../../sdk/contract/index.js";
import { withoutEnv } from "../operators/environment.js";
import { killGroup, liveMembers, signalKill } from "../operators/process-tree.js";
import { defaultInterpreter, keepingAlive, PythonEnded, PythonProcess } from "../operators/python/process.js";
import type { Surroundings } from "./description.js";
import { RENAMES } from "./renames.js";
import { sampleDetails } from "./running/details.js";

const SUPPORTED = /^3\.1\./;
const INSTALL = "-m pip install 'apache-airflow==3.1.8'";

/** Airflow is only a library here. */
const FIXED_SETTINGS = {
  AIRFLOW__CORE__LOAD_EXAMPLES: "False",
  // Deep enough to reach the user's own line.
  AIRFLOW__CORE__DAGBAG_IMPORT_ERROR_TRACEBACK_DEPTH: "100",
  AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: "sqlite:////dev/null",
  AIRFLOW__LOGGING__REMOTE_LOGGING: "False",
  // It makes its log folder on import, and writes nothing there.
  AIRFLOW__LOGGING__BASE_LOG_FOLDER: "/",
  AIRFLOW__LOGGING__DAG_PROCESSOR_CHILD_PROCESS_LOG_DIRECTORY: "/",
};

export interface Watchdog {
  watch(group: number): void;
  forget(group: number): void;
}

/** Python or Airflow is missing or unusable. The message has the command that mends it. */
export class NoAirflow extends Error {}

async function checkVersion(root: PythonProcess, python: string): Promise<void> {
  const versionOf = (distribution_name: string): Promise<string> =>
    root.call("importlib.metadata", "version", { distribution_name });
  const version = await versionOf("apache-airflow-core")
    .catch(() => versionOf("apache-airflow"))
    .catch(() => undefined);
  if (version && SUPPORTED.test(version)) return;
  const found = `${python} has ${version ? `Airflow ${version}` : "no Airflow"}, and Python DAG files need Airflow 3.1.`;
  throw new NoAirflow(`${found} Run \`${python} ${INSTALL}\`, or set DAGWIRE_PYTHON to an interpreter that has it.`);
}

/** One process that has imported Airflow and none of the user's files. All others are forked from it. */
export class Interpreter {
  readonly root: PythonProcess;
  readonly ready: Promise<Surroundings>;
  private readonly living = new Map<PythonProcess, Promise<unknown>>();
  private outputHeld = false;

  /** As in an Airflow project, plugins/, config/ and airflow.cfg lie beside the dags folder unless AIRFLOW_HOME is set. */
  constructor(
    dagsFolder: string,
    private readonly watchdog: Watchdog,
  ) {
    const python = defaultInterpreter();
    const env = { AIRFLOW_HOME: dirname(dagsFolder), ...withoutEnv("allCredentials"), ...FIXED_SETTINGS };
    this.root = this.supervise(PythonProcess.start(python, { env, session: true }));
    this.ready = this.prepare(python).catch((error) => {
      this.root.signal("SIGKILL");
      if (error instanceof NoAirflow) throw error;
      const cause = `${error instanceof PythonEnded ? `${messageOf(error)}.\n${this.root.lastOutput}` : error.stack}`;
      const advice = `Run \`${python} ${INSTALL}\` with Python 3.10 or later, or set DAGWIRE_PYTHON to such an interpreter.`;
      throw new NoAirflow(`Airflow could not be started. ${advice}\n${cause.trim()}`);
    });
    this.ready.catch(() => {});
  }

  /** A process in a session of its own. Await its `ready` before giving it work, so that the watchdog knows of it. */
  fork(parent: PythonProcess = this.root): PythonProcess {
    return this.supervise(parent.fork(true));
  }

  /** Resolves once nothing of the process, or of what it started, can run, and its output has been passed on. */
  async end(python: PythonProcess): Promise<void> {
    const pid = await python.ready.catch(() => undefined);
    if (pid === undefined || python.exit !== undefined) await this.living.get(python);
    else {
      signalKill(pid);
      if (liveMembers(pid, pid).length > 0) await killGroup(pid);
    }
    python.output.close();
  }

  holdOutput(held: boolean): void {
    this.outputHeld = held;
    for (const python of this.living.keys()) python.output.hold(held);
  }

  async close(): Promise<void> {
    this.root.signal("SIGKILL");
    await keepingAlive(Promise.all(this.living.values()));
  }

  private async prepare(python: string): Promise<Surroundings> {
    await this.root.ready;
    await checkVersion(this.root, python);
    return this.root.call("dagwire_runtime", "prepare", { renames: RENAMES, sample: sampleDetails() });
  }

  private supervise(python: PythonProcess): PythonProcess {
    const life = async (): Promise<void> => {
      const pid = await python.ready.catch(() => undefined);
      if (pid !== undefined) {
        this.watchdog.watch(pid);
        python.output.hold(this.outputHeld);
        await python.exited;
        await killGroup(pid);
        this.watchdog.forget(pid);
      }
      this.living.delete(python);
    };
    this.living.set(python, life());
    return python;
  }
}
