import { type ChildProcess, spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { signalKill } from "../../operators/process-tree.js";
import { newScratchPrefix, sessionsFolder } from "./scratch.js";

const RESTART_MS = 100;
const KILLER = fileURLToPath(new URL("./kill-groups.js", import.meta.url));

/**
 * Each line holds the seconds left, or "-" for no deadline, and then the groups to kill when they have passed. It also
 * kills them when its input ends, as it does when the worker dies, and then removes the scratch folders that are left.
 * A shell, because a second Node that only waits would cost 30 MB.
 */
const SCRIPT = `
trap '' HUP INT TERM
scratch=$1 node=$2 killer=$3 sessions=$4
stop() {
  kill -s KILL -- $groups
  for note in "$sessions"/*; do [ -e "$note" ] && kill -s KILL -- "-\${note##*-}"; done
  [ "$groups" ] && "$node" "$killer" "$sessions" $groups
}
disarm() {
  [ -n "$timer" ] && kill -s USR1 "$timer" && wait "$timer"
  timer=
}
timer=
while read -r seconds next; do
  groups=$next
  disarm
  [ "$seconds" = - ] && continue
  (
    sleep "$seconds" &
    trap 'kill -s KILL $!; wait; exit' USR1
    wait $! && stop
  ) &
  timer=$!
done
stop
disarm
rm -rf -- "$scratch"*
kill -s KILL 0
`;

/** Kills the worker's process groups from outside, if the worker dies or is frozen past its lease. */
export class Watchdog {
  /** How the paths of the tasks' scratch folders begin. */
  readonly scratchPrefix = newScratchPrefix();
  private readonly groups = new Set<number>();
  private shell: ChildProcess | undefined;
  private deadline: number | undefined;
  /** The deadline that the shell is counting down to. */
  private armedFor: number | undefined;
  private closed = false;

  /** `onGroups` hears of each change before any of the groups is given work. */
  constructor(private readonly onGroups?: (groups: number[]) => void) {}

  watch(group: number): void {
    this.groups.add(group);
    this.groupsChanged();
  }

  forget(group: number): void {
    this.groups.delete(group);
    this.groupsChanged();
  }

  /** An idle worker has nothing to kill, and is spared the two processes that each countdown starts. */
  setDeadline(deadline: number, busy: boolean): void {
    this.deadline = deadline;
    if (busy) this.arm();
    else if (this.armedFor !== undefined) this.countDownTo(undefined);
  }

  /** To be called before a task starts. */
  arm(): void {
    if (this.armedFor !== this.deadline) this.countDownTo(this.deadline);
  }

  close(): void {
    this.closed = true;
    this.shell?.stdin?.end();
  }

  private groupsChanged(): void {
    this.countDownTo(this.armedFor);
    // The shell ends last, after the commands that lead sessions of their own.
    this.onGroups?.([...this.groups, ...(this.shell?.pid ? [this.shell.pid] : [])]);
  }

  private countDownTo(deadline: number | undefined): void {
    if (this.closed) return;
    // A deadline that has passed has done its work, and must not strike the processes started since.
    const leftMs = deadline === undefined ? 0 : deadline - performance.now();
    const seconds = leftMs > 0 && this.groups.size > 0 ? (leftMs / 1000).toFixed(3) : "-";
    this.armedFor = deadline;
    this.shell ??= this.startShell();
    this.shell.stdin?.write(`${seconds} ${[...this.groups].map((group) => `-${group}`).join(" ")}\n`);
  }

  private startShell(): ChildProcess {
    const env = { PATH: process.env.PATH };
    const shell = spawn(
      "/bin/sh",
      [
        "-c",
        SCRIPT,
        "dagwire-watchdog",
        this.scratchPrefix,
        process.execPath,
        KILLER,
        sessionsFolder(this.scratchPrefix),
      ],
      {
        detached: true,
        stdio: ["pipe", "ignore", "ignore"],
        env,
      },
    );
    const replace = (): void => {
      if (this.shell !== shell) return;
      // Its countdown would outlive it.
      if (shell.pid) signalKill(shell.pid);
      this.shell = undefined;
      setTimeout(() => this.countDownTo(this.armedFor), RESTART_MS).unref();
    };
    shell.on("error", replace).on("exit", replace);
    shell.stdin?.on("error", () => {});
    return shell;
  }
}
