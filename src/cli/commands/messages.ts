import type { Command } from "commander";
import type { Message } from "../../../sdk/client/index.js";
import { SECOND, toMilliseconds } from "../../../sdk/contract/duration.js";
import { apiCommand } from "../connect.js";
import { oneOf, parseJson, several } from "../inputs.js";
import { listCommand } from "../lists.js";
import { brief, instant, report } from "../output.js";

const STATES: Message["state"][] = ["PENDING", "DELIVERED", "EXPIRED", "REFUSED"];

interface ListFlags {
  dag?: string;
  name?: string;
  key?: string;
  state?: Message["state"][];
}

interface SendFlags {
  key: string;
  payload?: string;
  idempotencyKey?: string;
  keep?: string;
}

export function register(program: Command): void {
  const messages = program.command("messages").description("send messages to the tasks that wait for them");

  listCommand(
    messages,
    {
      description: "list messages, newest first",
      empty: "No messages.",
      history: true,
      fetch: (client, { dag, name, key, state }: ListFlags) =>
        client.messages.list({ dagId: dag, name, key, states: state }),
    },
    {
      at: ({ createdAt }) => instant(createdAt),
      dag: ({ dag }) => dag.id,
      name: ({ name }) => name,
      key: ({ key }) => key,
      state: ({ state }) => state,
      run: ({ run }) => run?.id,
      error: ({ error }) => brief(error),
    },
  )
    .option("--dag <dag>", "only this DAG's")
    .option("--name <name>", "only those with this name")
    .option("--key <key>", "only those with this key")
    .option("--state <states>", "only those in these states; pending ones are undelivered", several(oneOf(STATES)));

  apiCommand<SendFlags>(messages, "send <dag> <name>", "send a message", async (client, flags, dagId, name) => {
    const { key, idempotencyKey, keep } = flags;
    const payload = flags.payload === undefined ? undefined : parseJson(flags.payload, "--payload");
    const keepSeconds = keep === undefined ? undefined : Math.ceil(toMilliseconds(keep, "--keep") / SECOND);
    const message = await client.messages.send(dagId, name, { key, payload, idempotencyKey, keepSeconds });
    report(
      flags,
      message,
      message.created ? `Sent message ${message.id}.` : `That idempotency key belongs to message ${message.id}.`,
    );
  })
    .requiredOption("--key <key>", "which wait it is for")
    .option("--payload <json>", "what it carries")
    .option("--idempotency-key <key>", "a later message with the same one is ignored")
    .option("--keep <duration>", "how long it is kept if no task waits for it (default: 7d)");
}
