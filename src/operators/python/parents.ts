import { LRUCache } from "lru-cache";
import { DagwireError, messageOf } from "../../../sdk/contract/index.js";
import { kept } from "./kept.js";
import { PythonProcess } from "./process.js";

/** The variables that choose an interpreter, or that it reads only when it starts. */
const READ_AT_START = /^(PYTHON|LD_|DYLD_|LC_|PYENV_|CONDA_|UV_|(PATH|LANG|TZ|HOME|VIRTUAL_ENV)$)/;

const parents = new LRUCache<string, PythonProcess>({
  max: 4,
  dispose: (parent) =>
    Promise.all([...parent.forks.values()].map(({ exited }) => exited)).then(() => parent.signal("SIGKILL")),
});

/** A fresh process for a `python` task, forked from a parent that has run none of the user's code. */
export async function forkForTask(interpreter: string, env: NodeJS.ProcessEnv, cwd?: string): Promise<PythonProcess> {
  const key = JSON.stringify([interpreter, cwd, Object.entries(env).filter(([name]) => READ_AT_START.test(name))]);
  let parent = parents.get(key);
  if (!parent || parent.exit !== undefined) {
    parent = PythonProcess.start(interpreter, { env, cwd });
    parents.set(key, parent);
    const { pid, exited, ready } = parent;
    if (pid !== undefined) kept.add(pid);
    exited.then(() => kept.delete(pid as number));
    ready.then(() => parent?.call("dagwire_function", "warm", {})).catch(() => {});
  }
  try {
    await parent.ready;
    const fork = parent.fork(false);
    await fork.ready;
    return fork;
  } catch (error) {
    throw new DagwireError(
      "NOT_FOUND",
      `${messageOf(error)}. Is it installed on the worker?\n${parent.lastOutput}`.trim(),
    );
  }
}
