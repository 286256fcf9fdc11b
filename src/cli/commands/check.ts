import { resolve } from "node:path";
import type { Command } from "commander";
import { checkFolder, DEFAULT_DAGS, errorsText } from "../folder.js";
import { count, EXIT, type OutputFlags, report, sections, table } from "../output.js";

async function check(folder: string, flags: OutputFlags): Promise<void> {
  const checked = await checkFolder(folder);
  const dags = checked.dags.map(({ manifest, file }) => ({ id: manifest.id, file, tasks: manifest.tasks.length }));
  const { errors } = checked;
  const { checkOperators } = await import("../../debugging/check-operators.js");
  for (const { manifest, file } of checked.dags)
    errors.push(...checkOperators(manifest, resolve(folder, file)).map((message) => ({ file, message })));
  if (dags.length + errors.length === 0)
    errors.push({ file: folder, message: "No file in this folder exports a DAG." });
  if (errors.length > 0) process.exitCode = EXIT.failure;
  report(flags, { dags, errors }, () =>
    sections(
      dags.length > 0 && table(dags, { dag: ({ id }) => id, tasks: ({ tasks }) => tasks, file: ({ file }) => file }),
      errorsText(errors),
      `${count(dags.length, "DAG")}, ${count(errors.length, "error")}.`,
    ),
  );
}

export function register(program: Command): void {
  program
    .command("check [folder]")
    .description("load and validate a dags folder, with no server")
    .option("--dags <folder>", "the folder, unless it is given as the argument", DEFAULT_DAGS)
    .option("--json", "print JSON for scripts")
    .action((folder: string | undefined, flags: OutputFlags & { dags: string }) => check(folder ?? flags.dags, flags));
}
