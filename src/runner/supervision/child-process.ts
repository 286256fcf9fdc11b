import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { fileURLToPath } from "node:url";
import { messageOf } from "../../../sdk/contract/index.js";
import { endSessions } from "../../operators/command-sessions.js";
import { withoutEnv } from "../../operators/environment.js";
import { OutputPipe, withLittleReadAhead } from "../../operators/output-pipe.js";
import { killGroup, liveMembers, signalKill } from "../../operators/process-tree.js";
import { spawnWithOutputs } from "../../operators/real-pipes.js";
import { CHANNEL_FD, encodeMessage, type FromChild, messageReader, type ToChild } from "../messages.js";
import { SCRATCH_VARIABLE, sessionsFolder } from "./scratch.js";
import type { Watchdog } from "./watchdog.js";

/**
 * Joins the two outputs, which keeps their order, and has Linux kill a task before its worker when memory runs out.
 */
const LAUNCHER = '{ echo 500 >/proc/self/oom_score_adj; } 2>/dev/null; exec "$@" 2>&1';

export interface ChildListener {
  message(message: FromChild): void;
  output(text: string): void;
  /** The process and all in its group are dead, and all that they wrote has been passed on. */
  gone(how: string): void;
}

/**
 * Calls back once all that a child had written, on either pipe, before what was just read has been read as well.
 * It may have missed this turn's poll, so one more is needed.
 */
export function afterNextPoll(callback: () => void): void {
  setImmediate(() => setImmediate(callback));
}

/** One of the scripts in child/, in a session and process group of its own. */
export class Child {
  readonly output: OutputPipe | undefined;
  private readonly process: ChildProcess;
  private readonly channel: Socket | undefined;
  private exited = false;

  constructor(script: "loader" | "task", watchdog: Watchdog, listener: ChildListener) {
    const path = fileURLToPath(new URL(`../child/${script}.js`, import.meta.url));
    const scratch = script === "task" ? watchdog.scratchPrefix : undefined;
    const { child, outputs } = withLittleReadAhead(() =>
      spawnWithOutputs("/bin/sh", ["-c", LAUNCHER, "sh", process.execPath, path], {
        detached: true,
        stdio: ["ignore", "output", "ignore", "pipe"],
        env: { ...withoutEnv("allCredentials"), [SCRATCH_VARIABLE]: scratch },
      }),
    );
    this.process = child;
    const { pid } = child;
    if (pid === undefined) {
      this.process.once("error", (error) => listener.gone(`could not be started (${messageOf(error)})`));
      return;
    }
    watchdog.watch(pid);
    const output = outputs[0] as Socket;
    const channel = this.process.stdio[CHANNEL_FD] as Socket;
    this.output = new OutputPipe(output, (text) => listener.output(text));
    this.channel = channel;
    // A broken pipe means that the process has ended, which `exit` reports.
    for (const pipe of [output, channel]) pipe.on("error", () => {});
    channel.on(
      "data",
      messageReader<FromChild>((message) => listener.message(message)),
    );

    this.process.once("exit", async (code, signal) => {
      this.exited = true;
      this.holdMessages(false);
      await killGroup(pid);
      await endSessions(sessionsFolder(watchdog.scratchPrefix), pid);
      watchdog.forget(pid);
      this.output?.drain(true);
      afterNextPoll(() => {
        output.destroy();
        channel.destroy();
        listener.gone(signal ? `was ended by ${signal}` : `exited with code ${code}`);
      });
    });
  }

  /** Whether something that it started is still running, other than what it keeps on purpose. */
  hasLeftovers(kept: number[]): boolean {
    const { pid } = this.process;
    return pid !== undefined && liveMembers(pid, pid).some((member) => !kept.includes(member));
  }

  /** While they are not read, a process that sends one is made to wait. */
  holdMessages(held: boolean): void {
    if (held && !this.exited) this.channel?.pause();
    else this.channel?.resume();
  }

  send(message: ToChild): void {
    this.channel?.write(encodeMessage(message));
  }

  kill(): void {
    if (this.process.pid !== undefined && !this.exited) signalKill(this.process.pid);
  }
}
