import { once } from "node:events";
import { connect } from "node:net";
import pg from "pg";
import * as v from "valibot";
import { type Connection, type Json, messageOf } from "../../../../sdk/contract/index.js";
import { CONNECT_TIMEOUT_MS, extrasOf, hostOf } from "../connection.js";
import { describer } from "./postgresql-describe.js";
import { inliningValues, type PostgresDriver } from "./postgresql-inline.js";
import { ACTIVE_TRANSACTION, resumingTransactions } from "./postgresql-transactions.js";
import { type OpenSession, readsBackslashEscapes, type SqlSession } from "./session.js";
import { tlsOptions } from "./tls.js";
import { binaryCell, floatCell, integerCell, parseExactly, timestampCell } from "./values.js";

type Parser = (text: string) => Json;
type TextArray = string | null | TextArray[];

const CANCEL_REQUEST_CODE = 80877102;
const driverParser = pg.types.getTypeParser as (oid: number) => (text: string) => never;
const asText: Parser = (text) => text;
const asFloat: Parser = (text) => floatCell(Number(text));

/** Each type's id, the id of its array, and its parser. Any other type arrives as the server's text. */
const TYPES: [number, number, Parser][] = [
  [16, 1000, (text) => text === "t"],
  [17, 1001, (text) => binaryCell(driverParser(17)(text))],
  [19, 1003, asText],
  [20, 1016, integerCell],
  [21, 1005, Number],
  [23, 1007, Number],
  [25, 1009, asText],
  [26, 1028, Number],
  [114, 199, parseExactly],
  [700, 1021, asFloat],
  [701, 1022, asFloat],
  [1042, 1014, asText],
  [1043, 1015, asText],
  [1082, 1182, asText],
  [1083, 1183, asText],
  [1114, 1115, timestampCell],
  [1184, 1185, timestampCell],
  [1700, 1231, asText],
  [2950, 2951, asText],
  [3802, 3807, parseExactly],
];

function parseItems(items: TextArray, parse: Parser): Json {
  if (Array.isArray(items)) return items.map((item) => parseItems(item, parse));
  return items === null ? null : parse(items);
}

const PARSERS = new Map<number, Parser>(
  TYPES.flatMap(([id, arrayId, parse]): [number, Parser][] => [
    [id, parse],
    [arrayId, (text) => parseItems(driverParser(1009)(text), parse)],
  ]),
);

const Extras = {
  sslmode: v.optional(v.picklist(["disable", "allow", "prefer", "require", "verify-ca", "verify-full"]), "prefer"),
  sslrootcert: v.optional(v.string()),
  sslcert: v.optional(v.string()),
  sslkey: v.optional(v.string()),
  options: v.optional(v.string()),
  application_name: v.optional(v.string(), "dagwire"),
};

async function connectClient(connection: Connection): Promise<pg.Client> {
  const { sslmode, sslrootcert, sslcert, sslkey, ...settings } = extrasOf(connection, Extras);
  const host = hostOf(connection);
  const start = async (ssl: pg.ClientConfig["ssl"]): Promise<pg.Client> => {
    const client = new pg.Client({
      ...settings,
      host,
      port: connection.port ?? 5432,
      user: connection.login,
      // A function keeps the driver from falling back on the worker's PGPASSWORD or .pgpass.
      password: () => connection.password ?? "",
      database: connection.schema ?? connection.login,
      ssl,
      keepAlive: true,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      types: { getTypeParser: ((oid: number) => PARSERS.get(oid) ?? asText) as typeof pg.types.getTypeParser },
    });
    // A lost link also fails the statement that is running, or the next one.
    await client.on("error", () => {}).connect();
    return client;
  };
  if (sslmode === "disable" || host.startsWith("/")) return start(false);
  const checksAuthority = sslmode === "verify-ca" || (sslmode === "require" && sslrootcert);
  const verify = sslmode === "verify-full" ? "host" : checksAuthority ? "authority" : "none";
  return start(tlsOptions({ verify, ca: sslrootcert, cert: sslcert, key: sslkey })).catch((error) => {
    if (["prefer", "allow"].includes(sslmode) && messageOf(error).includes("does not support SSL")) return start(false);
    throw error;
  });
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

export const open: OpenSession = async (connection) => {
  const client = (await connectClient(connection)) as pg.Client & { ref(): void; unref(): void };
  const send: PostgresDriver["send"] = (text, sink) =>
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
        .on("error", (error: Error & { detail?: string; hint?: string }) => {
          error.message = [error.message, error.detail, error.hint].filter(Boolean).join("\n");
          reject(error);
        })
        .on("end", (results) => {
          const last = [results].flat().at(-1) as pg.QueryResult;
          begin(last);
          resolve(last.command === "SELECT" ? undefined : (last.rowCount ?? undefined));
        });
    });

  const { placeholder, execute } = inliningValues({ send, wanted: describer(client) });
  let backslashEscapes = await readsBackslashEscapes(execute);

  const session: SqlSession = {
    get syntax() {
      return { dialect: "postgresql", backslashEscapes } as const;
    },
    placeholder,
    ...resumingTransactions(client, execute),
    cancel: () => cancelStatement(client),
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
