import type { Command } from "commander";
import { DagwireError } from "../../../sdk/contract/errors.js";
import { apiCommand } from "../connect.js";
import { readText } from "../inputs.js";
import { count, report } from "../output.js";

export function importCommand(parent: Command, resource: "connections" | "variables"): void {
  const description = `store the ${resource} of a file from \`airflow ${resource} export\`, or - for standard input`;
  apiCommand<{ overwrite?: boolean }>(parent, "import <file>", description, async (client, flags, file) => {
    const text = await readText(file);
    if (!text.trim()) throw new DagwireError("INVALID_INPUT", `${file} is empty. Check the export that wrote it.`);
    const outcome = await client[resource].import(text, { overwrite: flags.overwrite });
    const { imported, skipped } = outcome;
    const kept = skipped.length > 0 ? ` Kept the existing ${skipped.join(", ")}; --overwrite replaces them.` : "";
    report(flags, outcome, `Imported ${count(imported.length, resource.slice(0, -1))}.${kept}`);
  }).option("--overwrite", "replace those that exist");
}

export function register(program: Command): void {
  const secrets = program
    .command("secrets")
    .description("rotate the key that encrypts connections, variables and sealed values");

  apiCommand(secrets, "reseal", "encrypt everything again under the server's first key", async (client, flags) => {
    const resealed = await client.secrets.reseal();
    report(
      flags,
      { resealed },
      `Encrypted ${count(resealed, "value")} under the first key. The other keys can now be removed, but earlier backups still need them.`,
    );
  });
}
