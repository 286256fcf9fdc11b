#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { DagwireError, type ErrorCode, messageOf } from "../../sdk/contract/errors.js";
import { EXIT, warn } from "./output.js";

type Load = () => Promise<{ register(program: Command): void }>;

// Only the named command's file is loaded, so that a query is answered quickly.
const SECTIONS: Record<string, Record<string, Load>> = {
  "Run Dagwire:": {
    "start server": () => import("./commands/start.js"),
    worker: () => import("./commands/worker.js"),
  },
  "Write DAGs:": {
    init: () => import("./commands/init.js"),
    check: () => import("./commands/check.js"),
    run: () => import("./commands/run.js"),
    generate: () => import("./commands/generate.js"),
  },
  "Use a server:": {
    "login logout": () => import("./commands/login.js"),
    dags: () => import("./commands/dags.js"),
    deploy: () => import("./commands/deploy.js"),
    runs: () => import("./commands/runs.js"),
    tasks: () => import("./commands/tasks.js"),
    events: () => import("./commands/events.js"),
    schedules: () => import("./commands/schedules.js"),
    backfills: () => import("./commands/backfills.js"),
    approvals: () => import("./commands/approvals.js"),
    messages: () => import("./commands/messages.js"),
    assets: () => import("./commands/assets.js"),
    alerts: () => import("./commands/alerts.js"),
  },
  "Administer a server:": {
    pools: () => import("./commands/pools.js"),
    workers: () => import("./commands/workers.js"),
    connections: () => import("./commands/connections.js"),
    variables: () => import("./commands/variables.js"),
    secrets: () => import("./commands/secrets.js"),
    tokens: () => import("./commands/tokens.js"),
    audit: () => import("./commands/audit.js"),
    import: () => import("./commands/import.js"),
    db: () => import("./commands/db.js"),
  },
};

const wantsJson = process.argv.includes("--json");

/** Newcomers leave out the group, as in `dagwire trigger`. */
function refuseBareSubcommand(program: Command, name: string): void {
  const owners = program.commands.filter((group) => group.commands.some((command) => command.name() === name));
  if (owners.length === 0) return;
  const choices = owners.map((group) => `${group.name()} ${name}`).join(", ");
  program.error(`error: unknown command '${name}'\n(Did you mean ${choices}?)`);
}

async function buildProgram(name: string): Promise<Command> {
  const { version } = JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url), "utf8"));
  const program = new Command("dagwire")
    .description("A workflow orchestrator with typed DAGs and a GraphQL API.")
    .version(version)
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see what the command takes.")
    .exitOverride();
  if (wantsJson) program.configureOutput({ writeErr: () => {} });
  const all = Object.entries(SECTIONS).flatMap(([heading, files]) =>
    Object.entries(files).map(([names, load]) => ({ heading, names: names.split(" "), load })),
  );
  const named = all.filter(({ names }) => names.includes(name));
  for (const { heading, load } of named.length > 0 ? named : all)
    (await load()).register(program.commandsGroup(heading));
  if (named.length === 0) refuseBareSubcommand(program, name);
  return program;
}

for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") process.exitCode = EXIT.failure;
    // A reader such as `head` has seen enough. A server or worker outlives the reader of its log.
    if (!["start", "server", "worker"].includes(process.argv[2] ?? "")) process.exit();
  });
}

function fail(code: ErrorCode, message: string): void {
  warn(wantsJson ? JSON.stringify({ error: { code, message } }) : `error: ${message}`);
  process.exitCode = code === "INVALID_INPUT" || code === "INVALID_PARAMS" ? EXIT.usage : EXIT.failure;
}

try {
  await (await buildProgram(process.argv[2] ?? "")).parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError))
    fail(error instanceof DagwireError ? error.code : "INTERNAL", messageOf(error));
  else if (error.exitCode === 0) process.exitCode = 0;
  else if (wantsJson) fail("INVALID_INPUT", error.message.replace(/^error: /, ""));
  else process.exitCode = EXIT.usage;
}
