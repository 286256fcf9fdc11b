import { type Command, Option } from "commander";
import { apiCommand, found } from "../connect.js";
import { parseJsonObject, readValue, wholeNumber } from "../inputs.js";
import { listCommand } from "../lists.js";
import { brief, EXIT, fields, instant, report } from "../output.js";
import { importCommand } from "./secrets.js";

type SetFlags = Partial<
  Record<
    "uri" | "type" | "host" | "login" | "password" | "passwordFile" | "schema" | "extra" | "extraPatch" | "description",
    string
  >
> & { port?: number };

export function register(program: Command): void {
  const connections = program.command("connections").description("store how tasks reach outside services");

  listCommand(
    connections,
    {
      description: "list connections",
      empty: "No connections. Create one with `dagwire connections set <id> --uri <uri>`.",
      fetch: (client) => client.connections.list(),
    },
    {
      connection: ({ id }) => id,
      type: ({ type }) => type,
      host: ({ host, readable }) => (readable ? host : "(cannot be decrypted)"),
      port: ({ port }) => port,
      login: ({ login }) => login,
      description: ({ description }) => brief(description),
    },
  );

  apiCommand(connections, "show <id>", "show a connection, without its secrets", async (client, flags, id) => {
    const connection = found(await client.connections.get(id), `connection "${id}"`, "connections list");
    const { type, description, host, port, login, schema, hasPassword, extraKeys, updatedAt } = connection;
    report(
      flags,
      connection,
      fields({
        Connection: id,
        Type: type,
        Description: description,
        Host: host,
        Port: port,
        Login: login,
        Schema: schema,
        "Has password": hasPassword,
        "Extra keys": extraKeys,
        Updated: instant(updatedAt),
      }),
    );
  }).alias("get");

  apiCommand<SetFlags>(
    connections,
    "set <id>",
    "create a connection, or change the given fields",
    async (client, flags, id) => {
      const { uri, type, host, port, login, schema, description } = flags;
      const password = flags.passwordFile === undefined ? flags.password : await readValue(flags.passwordFile);
      const extra = flags.extra === undefined ? undefined : parseJsonObject(flags.extra, "--extra");
      const extraPatch =
        flags.extraPatch === undefined ? undefined : parseJsonObject(flags.extraPatch, "--extra-patch");
      const connection = await client.connections.set(id, {
        uri,
        type,
        host,
        port,
        login,
        password,
        schema,
        extra,
        extraPatch,
        description,
      });
      report(flags, connection, `Stored connection ${id}.`);
    },
  )
    .option("--uri <uri>", "the whole connection as an Airflow URI")
    .option("--type <type>", "the kind of service, such as postgres")
    .option("--host <host>", "the host")
    .option("--port <port>", "the port", wholeNumber)
    .option("--login <name>", "the user name")
    .option("--password <password>", "the password; --password-file keeps it out of the shell's history")
    .addOption(
      new Option("--password-file <file>", "read the password from a file, or - for standard input").conflicts(
        "password",
      ),
    )
    .option("--schema <schema>", "the database or schema")
    .option("--extra <json>", "all further settings, as a JSON object")
    .option("--extra-patch <json>", "changes to some of them; null removes one")
    .option("--description <text>", "what it is for");

  apiCommand(connections, "test <id>", "have a worker try a connection", async (client, flags, id) => {
    const test = await client.connections.test(id);
    if (!test.ok) process.exitCode = EXIT.failure;
    report(flags, test, `${test.ok ? "OK" : "Failed"}: ${test.message}`);
  });

  importCommand(connections, "connections");

  apiCommand(connections, "delete <id>", "delete a connection", async (client, flags, id) => {
    await client.connections.delete(id);
    report(flags, { deleted: id }, `Deleted connection ${id}.`);
  });
}
