// Keeps what one task does to its process from reaching the next, at no cost to tasks that do nothing to it.
import childProcess from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { syncBuiltinESMExports } from "node:module";

const realEnv = process.env;
/** The earlier value of each variable that has been changed. Copying the environment would cost more than a task. */
const changed = new Map<string, string | undefined>();
const home = process.cwd();
let spawned = false;

function remember(name: string | symbol): void {
  if (typeof name === "string" && !changed.has(name)) changed.set(name, realEnv[name]);
}

const watchedEnv = new Proxy(realEnv, {
  set(env, name, value) {
    remember(name);
    return Reflect.set(env, name, value);
  },
  defineProperty(env, name, descriptor) {
    remember(name);
    return Reflect.defineProperty(env, name, descriptor);
  },
  deleteProperty(env, name) {
    remember(name);
    return Reflect.deleteProperty(env, name);
  },
});

export function watchProcessState(): void {
  process.env = watchedEnv;
  subscribe("child_process", () => {
    spawned = true;
  });
  // These three publish nothing on that channel.
  for (const name of ["spawnSync", "execSync", "execFileSync"] as const) {
    const watched = new Proxy(childProcess[name], {
      apply(original, self, args) {
        spawned = true;
        return Reflect.apply(original, self, args);
      },
    });
    Object.assign(childProcess, { [name]: watched });
  }
  syncBuiltinESMExports();
}

/** What a DAG file sets while it loads, as dotenv does, holds for all its tasks. */
export function keepEnvironment(): void {
  changed.clear();
}

/** Undoes the task's changes, and tells whether it started other processes. */
export function restoreProcessState(): { spawned: boolean } {
  for (const [name, value] of changed) {
    if (value === undefined) delete realEnv[name];
    else realEnv[name] = value;
  }
  if (changed.size > 0) changed.clear();
  if (process.env !== watchedEnv) process.env = watchedEnv;
  if (process.cwd() !== home) process.chdir(home);
  const state = { spawned };
  spawned = false;
  return state;
}
