import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import { DagwireError, LIMITS } from "../../sdk/contract/index.js";
import { namesFile } from "../../sdk/operators/spec.js";
import { SkipTask } from "../../sdk/task/signals.js";
import { executor } from "./executor.js";
import { describeExit, processArgs, processSettings, runProcess, scratchFolder } from "./process.js";

/** Linux refuses one argument above 128 KiB, so a longer command is run from a file. */
const MAX_INLINE_BYTES = 100_000;

const Args = v.strictObject({
  command: v.string(),
  skipOnExitCode: v.optional(v.nullable(v.union([v.number(), v.array(v.number())])), 99),
  ...processArgs,
});

/** Keeps the last line of a stream that is not blank, and no more of the stream than that. */
class LastLine {
  private finished = "";
  private open = "";

  add(text: string): void {
    const end = text.lastIndexOf("\n");
    if (end >= 0) {
      const lines = (this.open + text.slice(0, end)).trimEnd();
      if (lines) this.finished = lines.slice(lines.lastIndexOf("\n") + 1);
      this.open = "";
    }
    // A line past the limit is refused as an XCom whatever follows.
    if (this.open.length <= LIMITS.xcomSize) this.open += text.slice(end + 1);
  }

  get text(): string {
    return this.open.trimEnd() || this.finished;
  }
}

export const bash = executor(Args, async (args, task) => {
  const command = await task.render("command", args.command, "shell", ".sh");
  const settings = await processSettings(args, task);
  task.beforeActing?.();
  let bashArgs = ["-c", command];
  // A script may tell by `$0` and `BASH_SOURCE` whether it is being run or only read.
  const isFile = namesFile(args.command, ".sh");
  if (isFile || Buffer.byteLength(command) > MAX_INLINE_BYTES) {
    const script = join(scratchFolder(task), isFile ? basename(args.command) : "command.sh");
    writeFileSync(script, command);
    bashArgs = [script];
  }

  const lastLine = new LastLine();
  const exit = await runProcess(task, {
    ...settings,
    program: "bash",
    args: bashArgs,
    awaitsOutput: true,
    onStdout: (text) => lastLine.add(text),
  });
  if ([args.skipOnExitCode].flat().includes(exit as number)) throw new SkipTask(`The command ${describeExit(exit)}.`);
  if (exit !== 0)
    throw new DagwireError("INVALID_VALUE", `The command ${describeExit(exit)}. Its output is in the log.`);
  return lastLine.text;
});
