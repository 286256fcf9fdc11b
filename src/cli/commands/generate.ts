import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Command } from "commander";
import type { DagSignature } from "../../../sdk/client/index.js";
import { DagwireError, messageSchemasOf, type TaskSpec } from "../../../sdk/contract/index.js";
import { type ServerFlags, withClient, withServerFlags } from "../connect.js";
import { checkFolder, errorsText } from "../folder.js";
import { count, print } from "../output.js";

interface GenerateFlags extends ServerFlags {
  out: string;
  dags?: string;
  check?: boolean;
}

function signatureOf({ id, role, outputSchema, emitsSchema }: TaskSpec): DagSignature["version"]["tasks"][number] {
  const approval = role?.kind === "approval" ? role : undefined;
  return {
    id,
    kind: approval ? "APPROVAL" : "TASK",
    outputSchema: outputSchema ?? null,
    emitsSchema: emitsSchema ?? null,
    answerSchema: approval?.answerSchema ?? null,
    messageSchemas: messageSchemasOf(role),
  };
}

async function signaturesIn(folder: string): Promise<DagSignature[]> {
  const { dags, errors } = await checkFolder(folder);
  if (errors.length > 0)
    throw new DagwireError("INVALID_DAG", `Some DAGs in ${folder} cannot be loaded.\n${errorsText(errors)}`);
  return dags.map(({ manifest: { id, description = null, paramsSchema = null, resultSchema = null, tasks } }) => ({
    id,
    description,
    version: { paramsSchema, resultSchema, tasks: tasks.map(signatureOf) },
  }));
}

async function generate(flags: GenerateFlags): Promise<void> {
  const { out, dags } = flags;
  const [signatures, { declareDags }] = await Promise.all([
    dags === undefined ? withClient(flags, (client) => client.dags.signatures().toArray()) : signaturesIn(dags),
    import("../dag-types.js"),
  ]);
  const text = await declareDags(signatures);
  const saved = await readFile(out).catch(() => undefined);
  // Git and editors may have changed the line ends, or added a byte-order mark.
  if (new TextDecoder().decode(saved).replaceAll("\r\n", "\n") === text) return print(`${out} is up to date.`);
  if (flags.check)
    throw new DagwireError(
      "CONFLICT",
      `${out} is ${saved ? "out of date" : "missing"}. Run this again without --check.`,
    );
  await mkdir(dirname(out), { recursive: true });
  await writeFile(out, text);
  print(`Wrote the types of ${count(signatures.length, "DAG")} to ${out}.`);
}

export function register(program: Command): void {
  withServerFlags(program.command("generate"))
    .description("write the DAGs' types, for createClient<Dags>")
    .requiredOption("--out <file>", "the TypeScript file to write")
    .option("--dags <folder>", "read a dags folder instead of a server")
    .option("--check", "write nothing, and fail if the file is out of date")
    .action(generate);
}
