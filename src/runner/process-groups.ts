import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Process ids are reused, so what is known of one is trusted only briefly. */
const MEMORY_MS = 1_000;
const groupOfProcess = new Map<string, number>();
let forgetAt = 0;

/** False if there is no such group. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

function readStat(pid: string): { state?: string; group: number } {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const [state, , group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 3);
    return { state, group: Number(group) };
  } catch {
    return { group: 0 };
  }
}

function membersOnLinux(group: number, except: number | undefined): number[] {
  if (performance.now() > forgetAt) {
    groupOfProcess.clear();
    forgetAt = performance.now() + MEMORY_MS;
  }
  const isMember = (pid: string): boolean => {
    if (Number(pid) === except || (groupOfProcess.get(pid) ?? group) !== group) return false;
    const stat = readStat(pid);
    groupOfProcess.set(pid, stat.group);
    return stat.group === group && stat.state !== "Z";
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
  if (!signalGroup(group, 0)) return [];
  return process.platform === "linux"
    ? membersOnLinux(group, except)
    : membersByPs(group).filter((pid) => pid !== except);
}

/** Resolves once nothing in the group runs. */
export async function killGroup(group: number): Promise<void> {
  for (let pauseMs = 1; signalGroup(group, "SIGKILL") && liveMembers(group).length > 0; pauseMs *= 2) {
    await sleep(Math.min(pauseMs, 250));
  }
}
