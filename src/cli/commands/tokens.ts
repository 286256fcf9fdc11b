import type { Command } from "commander";
import type { Role, Viewer } from "../../../sdk/client/index.js";
import { toMilliseconds } from "../../../sdk/contract/duration.js";
import { apiCommand } from "../connect.js";
import { names, oneOf } from "../inputs.js";
import { listCommand } from "../lists.js";
import { fields, instant, report, warn } from "../output.js";

const ROLES: Role[] = ["VIEWER", "OPERATOR", "AUTHOR", "WORKER", "ADMIN"];

export function describeViewer({ name, subject, grants, expiresAt }: Viewer): string {
  const roles = grants.map(({ role, dagIds }) => `${role} on ${dagIds?.join(", ") ?? "all DAGs"}`);
  return fields({ Name: name, Person: subject, Role: roles.join("; "), Expires: instant(expiresAt) });
}

export function register(program: Command): void {
  const tokens = program.command("tokens").description("create and revoke access tokens");

  listCommand(
    tokens,
    {
      description: "list tokens",
      empty: "No tokens. Create one with `dagwire tokens create <name> --role <role>`.",
      fetch: (client, { revoked }: { revoked?: boolean }) => client.tokens.list({ includeRevoked: revoked }),
    },
    {
      id: ({ id }) => id,
      name: ({ name, signIn }) => (signIn ? `${name} (sign-in)` : name),
      role: ({ grants }) => grants.map(({ role }) => role).join("; "),
      dags: ({ grants }) => grants.map(({ dagIds }) => dagIds?.join(", ") ?? "all").join("; "),
      expires: ({ expiresAt }) => instant(expiresAt),
      revoked: ({ revokedAt }) => instant(revokedAt),
    },
  ).option("--revoked", "include the revoked ones");

  apiCommand<{ role: Role; dag?: string[]; expiresIn?: string; outliveSignIn?: boolean }>(
    tokens,
    "create <name>",
    "create a token and print its secret",
    async (client, flags, name) => {
      const { role, dag: dagIds, expiresIn } = flags;
      const expiresAt =
        expiresIn === undefined ? undefined : new Date(Date.now() + toMilliseconds(expiresIn, "--expires-in"));
      const token = await client.tokens.create({ name, role, dagIds, expiresAt, outlivesSignIn: flags.outliveSignIn });
      if (token.subject) warn("It ends with your sign-in. For a service, create one with --outlive-sign-in.");
      if (!flags.json) warn(`Created token ${token.id}. Its secret is shown only this once:`);
      report(flags, token, token.secret);
    },
  )
    .requiredOption("--role <role>", ROLES.join(", ").toLowerCase(), oneOf(ROLES))
    .option("--dag <ids>", "limit it to these DAGs", names)
    .option("--expires-in <duration>", "how long it lasts, such as 90d")
    .option("--outlive-sign-in", "let it go on after your own sign-in has ended");

  apiCommand(tokens, "revoke <id>", "revoke a token and close its connections", async (client, flags, id) => {
    report(flags, await client.tokens.revoke(id), `Revoked token ${id}.`);
  });

  apiCommand(tokens, "whoami", "show the token in use", async (client, flags) => {
    const viewer = await client.tokens.viewer();
    report(flags, viewer, describeViewer(viewer));
  });
}
