// Each child leads a session and a group of the same id. `timeout` and `set -m` start further groups in that session,
// so on Linux a group's members are all those of its session. macOS does not show sessions.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Process ids are reused, so what is known of one is trusted only briefly. */
const MEMORY_MS = 1_000;
const sessionOfProcess = new Map<string, number>();
let forgetAt = 0;

function kill(target: number): boolean {
  try {
    return process.kill(target, "SIGKILL");
  } catch {
    return false;
  }
}

/** Does not wait, and spares the session's other groups. */
export function signalKill(group: number): void {
  kill(-group);
}

function readStat(pid: string): { state?: string; session: number } {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const [state, , , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 4);
    return { state, session: Number(session) };
  } catch {
    return { session: 0 };
  }
}

function membersOnLinux(session: number, except: number | undefined): number[] {
  if (performance.now() > forgetAt) {
    sessionOfProcess.clear();
    forgetAt = performance.now() + MEMORY_MS;
  }
  const isMember = (pid: string): boolean => {
    if (Number(pid) === except || (sessionOfProcess.get(pid) ?? session) !== session) return false;
    const stat = readStat(pid);
    sessionOfProcess.set(pid, stat.session);
    return stat.session === session && stat.state !== "Z";
  };
  return readdirSync("/proc")
    .filter((name) => /^\d/.test(name) && isMember(name))
    .map(Number);
}

function membersByPs(group: number): number[] {
  const listing = execFileSync("ps", ["-A", "-o", "pid=,pgid=,stat="], { encoding: "utf8" });
  const rows = [...listing.matchAll(/(\d+) +(\d+) +(\S)/g)];
  return rows.filter(([, , pgid, state]) => Number(pgid) === group && state !== "Z").map(([, pid]) => Number(pid));
}

/** The group's processes that can still run. Zombies do not count: in a container nothing may ever reap them. */
export function liveMembers(group: number, except?: number): number[] {
  return process.platform === "linux"
    ? membersOnLinux(group, except)
    : membersByPs(group).filter((pid) => pid !== except);
}

/** Resolves once no member runs that this user may kill. */
export async function killGroup(group: number): Promise<void> {
  signalKill(group);
  for (let pauseMs = 1; liveMembers(group).filter(kill).length > 0; pauseMs *= 2) await sleep(Math.min(pauseMs, 250));
}
