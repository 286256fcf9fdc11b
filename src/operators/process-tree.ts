// Finds and ends what a task has started. Each of a worker's children leads a session and a group of the same id.
// `timeout` and `set -m` start further groups in that session, so on Linux a group's members are all those of its
// session. macOS does not show sessions.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  state: string;
}

/** Process ids are reused, so what is known of one is trusted only briefly. */
const MEMORY_MS = 1_000;
const groupOfProcess = new Map<number, number>();
let forgetAt = 0;

function readEntry(pid: number): ProcessEntry[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const [state = "", parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 4);
    return [{ pid, parent: Number(parent), group: Number(session), state }];
  } catch {
    return [];
  }
}

function entriesByPs(): ProcessEntry[] {
  const listing = execFileSync("ps", ["-A", "-o", "pid=,ppid=,pgid=,stat="], { encoding: "utf8" });
  return [...listing.matchAll(/(\d+) +(\d+) +(\d+) +(\S)/g)].map(([, pid, parent, group, state = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    state,
  }));
}

/** Zombies do not count: in a container nothing may ever reap them. */
function liveProcesses(wanted: (pid: number) => boolean = () => true): ProcessEntry[] {
  const entries =
    process.platform === "linux"
      ? readdirSync("/proc").flatMap((name) =>
          /^\d/.test(name) && wanted(Number(name)) ? readEntry(Number(name)) : [],
        )
      : entriesByPs().filter(({ pid }) => wanted(pid));
  return entries.filter(({ state }) => state !== "Z");
}

/** Returns the processes that were still there. */
function signalAll(pids: number[], signal: NodeJS.Signals): number[] {
  return pids.filter((pid) => {
    try {
      return process.kill(pid, signal);
    } catch {
      return false;
    }
  });
}

/** The group's processes that can still run. */
export function liveMembers(group: number, except?: number): number[] {
  if (performance.now() > forgetAt) {
    groupOfProcess.clear();
    forgetAt = performance.now() + MEMORY_MS;
  }
  const entries = liveProcesses((pid) => pid !== except && (groupOfProcess.get(pid) ?? group) === group);
  for (const entry of entries) groupOfProcess.set(entry.pid, entry.group);
  return entries.filter((entry) => entry.group === group).map(({ pid }) => pid);
}

/** Does not wait, and spares the session's other groups. */
export function signalKill(group: number): void {
  signalAll([-group], "SIGKILL");
}

/** Resolves once no member runs that this user may kill. */
export async function killGroup(group: number): Promise<void> {
  signalKill(group);
  for (let pauseMs = 1; signalAll(liveMembers(group), "SIGKILL").length > 0; pauseMs *= 2)
    await sleep(Math.min(pauseMs, 250));
}

/** Freezes the processes and their descendants, so that none slips away by forking. */
function freezeTree(roots: number[]): number[] {
  const frozen = signalAll(roots, "SIGSTOP");
  if (frozen.length === 0) return [];
  const tree = new Set(frozen);
  const entries = liveProcesses();
  for (const member of tree) for (const { pid, parent } of entries) if (parent === member) tree.add(pid);
  const all = signalAll([...tree], "SIGSTOP");
  return all.length > frozen.length ? freezeTree(all) : all;
}

/** A command and its descendants get SIGTERM and, after `grace`, SIGKILL. */
export async function stopTree(root: number, grace: () => Promise<unknown>): Promise<void> {
  const tree = freezeTree([root]);
  signalAll(signalAll(tree, "SIGTERM"), "SIGCONT");
  await grace();
  signalAll(freezeTree(tree), "SIGKILL");
}
