import { once } from "node:events";
import { connect } from "node:net";
import pg from "pg";
import * as v from "valibot";
import type { Connection, Json } from "../../../../../sdk/contract/index.js";
import { connectPostgres, SSL_MODES } from "../../../../sql/postgresql-connect.js";
import { CONNECT_TIMEOUT_MS, extrasOf, hostOf } from "../../connection.js";
import { type OpenSession, readsBackslashEscapes, type SqlSession } from "../session.js";
import { parserOf } from "./cells.js";
import { copyIn, copyOut } from "./copy.js";
import { describer } from "./describe.js";
import { inliningValues, type PostgresDriver } from "./inline.js";
import { ACTIVE_TRANSACTION, resumingTransactions } from "./transactions.js";

const CANCEL_REQUEST_CODE = 80877102;

const Text = v.optional(v.string());
const Extras = {
  sslmode: v.optional(v.picklist(SSL_MODES)),
  sslrootcert: Text,
  sslcrl: Text,
  sslcert: Text,
  sslkey: Text,
  sslpassword: Text,
  channel_binding: v.optional(v.picklist(["disable", "prefer", "require"])),
  options: Text,
  application_name: v.optional(v.string(), "dagwire"),
};

async function connectClient(connection: Connection): Promise<pg.Client> {
  const { options, application_name, channel_binding, ...tls } = extrasOf(connection, Extras);
  const config: pg.ClientConfig = {
    host: hostOf(connection),
    port: connection.port ?? 5432,
    user: connection.login,
    // A function keeps the driver from falling back on the worker's PGPASSWORD or .pgpass.
    password: () => connection.password ?? "",
    database: connection.schema ?? connection.login,
    options,
    application_name,
    enableChannelBinding: channel_binding === "require",
    keepAlive: true,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    types: { getTypeParser: parserOf as typeof pg.types.getTypeParser },
  };
  return (await connectPostgres(config, tls)).client;
}

/** The protocol's own request needs no free session, and passes through PgBouncer. */
async function cancelStatement(client: pg.Client): Promise<void> {
  const { host, port, processID, secretKey } = client as pg.Client & { processID: number; secretKey: number };
  const request = Buffer.alloc(16);
  for (const [index, field] of [16, CANCEL_REQUEST_CODE, processID, secretKey].entries()) {
    request.writeInt32BE(field, index * 4);
  }
  const socket = host.startsWith("/") ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
  socket.setTimeout(CONNECT_TIMEOUT_MS, () => socket.destroy()).write(request);
  await once(socket.resume(), "close");
}

function withDetails(error: Partial<pg.DatabaseError>): never {
  // For a COPY, this names the line of the input.
  const line = error.where?.startsWith("COPY") && error.where;
  error.message = [error.message, error.detail, error.hint, line].filter(Boolean).join("\n");
  throw error;
}

export const open: OpenSession = async (connection) => {
  const client = (await connectClient(connection)) as pg.Client & { ref(): void; unref(): void };
  const query: PostgresDriver["send"] = (text, sink) =>
    new Promise((resolve, reject) => {
      let current: pg.QueryResult | undefined;
      const begin = (result: pg.QueryResult): void => {
        if (result !== current) sink.columns(result.fields.map(({ name }) => name));
        current = result;
      };
      const config: pg.QueryArrayConfig = { text, rowMode: "array" };
      client
        .query(new pg.Query(config))
        .on("row", (cells, result) => {
          begin(result as pg.QueryResult);
          sink.row(cells as Json[]);
        })
        .on("error", reject)
        .on("end", (results) => {
          const last = [results].flat().at(-1) as pg.QueryResult;
          begin(last);
          resolve(last.command === "SELECT" ? undefined : (last.rowCount ?? undefined));
        });
    });

  const cancel = (): Promise<void> => cancelStatement(client);
  const send: PostgresDriver["send"] = (text, sink, copy) => {
    if (!copy) return query(text, sink).catch(withDetails);
    return ("from" in copy ? copyIn(client, text, copy.from) : copyOut(client, text, copy.to, cancel)).catch(
      withDetails,
    );
  };
  const { placeholder, execute } = inliningValues({ send, wanted: describer(client) });
  let backslashEscapes = await readsBackslashEscapes(execute);

  const session: SqlSession = {
    get syntax() {
      return { dialect: "postgresql", backslashEscapes } as const;
    },
    placeholder,
    ...resumingTransactions(client, execute),
    copies: true,
    cancel,
    reuse: {
      async park() {
        await client.query("DISCARD ALL");
        client.unref();
      },
      async resume() {
        client.ref();
        // A reload of the server's settings reaches idle sessions too.
        backslashEscapes = await readsBackslashEscapes(execute);
      },
    },
    close: () => void client.end().catch(() => {}),
  };
  client.on("notice", ({ severity, code, message, detail, hint }) => {
    // A script's BEGIN joins our transaction, as it is meant to.
    if (code === ACTIVE_TRANSACTION) return;
    const text = [`${severity}: ${message}`, detail, hint].filter(Boolean).join("\n");
    session.onNotice?.({ text, warning: severity === "WARNING" || Boolean(code?.startsWith("01")) });
  });
  return session;
};
