import type { Command } from "commander";
import { DagwireError } from "../../../sdk/contract/errors.js";
import { apiCommand, found } from "../connect.js";
import { readValue } from "../inputs.js";
import { listCommand } from "../lists.js";
import { brief, report } from "../output.js";
import { importCommand } from "./secrets.js";

interface SetFlags {
  file?: string;
  secret?: boolean;
  description?: string;
}

/** Undefined if only the settings change. */
async function newValue(
  value: string | undefined,
  { file, secret, description }: SetFlags,
): Promise<string | undefined> {
  if (file === undefined && (value ?? secret ?? description) !== undefined) return value;
  if (file !== undefined && value === undefined) return readValue(file);
  throw new DagwireError("INVALID_INPUT", "Give the value either after the key or with --file.");
}

export function register(program: Command): void {
  const variables = program.command("variables").description("store settings that tasks read");

  listCommand(
    variables,
    {
      description: "list variables",
      empty: "No variables. Create one with `dagwire variables set <key> <value>`.",
      fetch: (client) => client.variables.list(),
    },
    {
      variable: ({ key }) => key,
      value: ({ value, readable }) => brief(value ?? (readable ? "(secret)" : "(cannot be decrypted)")),
      description: ({ description }) => brief(description),
    },
  );

  apiCommand(variables, "get <key>", "print a variable's value, unless it is secret", async (client, flags, key) => {
    const variable = found(await client.variables.get(key), `variable "${key}"`, "variables list");
    if (!variable.readable) {
      const advice = "Add the key that encrypted it to the server and restart, or set it again.";
      throw new DagwireError("CONFLICT", `"${key}" cannot be decrypted. ${advice}`);
    }
    if (variable.value === null && !flags.json)
      throw new DagwireError("FORBIDDEN", `"${key}" is secret, so only tasks can read it.`);
    report(flags, variable, variable.value ?? "");
  }).alias("show");

  apiCommand<SetFlags, [string, string?]>(
    variables,
    "set <key> [value]",
    "create a variable, or change what is given",
    async (client, flags, key, value) => {
      const { secret, description } = flags;
      const variable = await client.variables.update(key, { value: await newValue(value, flags), secret, description });
      report(flags, variable, `Stored ${variable.secret ? "secret " : ""}variable ${key}.`);
    },
  )
    .option("--file <file>", "read the value from a file, or - for standard input")
    .option("--secret", "never show it, and mask it in logs")
    .option("--no-secret", "show it even if its key suggests a secret")
    .option("--description <text>", "what it is for");

  importCommand(variables, "variables");

  apiCommand(variables, "delete <key>", "delete a variable", async (client, flags, key) => {
    await client.variables.delete(key);
    report(flags, { deleted: key }, `Deleted variable ${key}.`);
  });
}
