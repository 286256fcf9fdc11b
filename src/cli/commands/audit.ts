import type { Command } from "commander";
import { listCommand } from "../lists.js";
import { brief, instant } from "../output.js";

type ListFlags = Partial<Record<"actor" | "subject" | "action" | "dag" | "from" | "to", string>>;

export function register(program: Command): void {
  listCommand(
    program.command("audit").description("see who changed what"),
    {
      description: "list the audit log, newest first",
      empty: "No entries.",
      history: true,
      fetch: (client, { actor, subject, action, dag, from, to }: ListFlags) =>
        client.audit.list({ actor, subject, action, dagId: dag, createdAt: { from, to } }),
    },
    {
      at: ({ createdAt }) => instant(createdAt),
      actor: ({ actor, subject }) => (subject ? `${actor} (${subject})` : actor),
      action: ({ action }) => action,
      dag: ({ dagId }) => dagId,
      detail: ({ detail }) => brief(detail),
    },
  )
    .option("--actor <name>", "only this actor's")
    .option("--subject <id>", "only those of the person with this id at the identity provider")
    .option("--action <action>", "only this action")
    .option("--dag <dag>", "only those about this DAG")
    .option("--from <date>", "from this instant")
    .option("--to <date>", "up to this instant");
}
