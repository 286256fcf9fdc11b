import { isIP, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { ConnectionOptions } from "node:tls";
import type { HiveClient } from "hive-driver";
import * as v from "valibot";
import type { Json } from "../../../../../sdk/contract/index.js";
import { tlsOptions } from "../../../../sql/tls.js";
import { loadDriver } from "../../../drivers.js";
import { CONNECT_TIMEOUT_MS, extrasOf, Flag, hostOf } from "../../connection.js";
import { Verify } from "../../transport/settings.js";
import type { OpenSession, RowSink } from "../session.js";
import { binaryCell, floatCell, integerCell, literalOf, timestampCell } from "../values.js";

const { default: hive } = await loadDriver("hive-driver", () => import("hive-driver"));
const { TCLIService, TCLIService_types: types } = hive.thrift;
const { INITIALIZED_STATE, PENDING_STATE, RUNNING_STATE, FINISHED_STATE } = types.TOperationState;

const FETCH_NEXT = 0;
const PAGE_ROWS = 5_000;
const MAX_POLL_MS = 2_000;

const Extras = {
  auth_mechanism: v.optional(v.picklist(["NONE", "NOSASL", "LDAP", "CUSTOM"]), "NONE"),
  ssl: v.optional(Flag, false),
  verify: v.optional(Verify, true),
};

/** Left to itself, the driver takes any certificate. */
function tlsFor(host: string, verify: boolean | string): ConnectionOptions {
  const ca = typeof verify === "string" ? verify : undefined;
  return { ...tlsOptions({ verify: verify ? "host" : "none", ca }), ...(!isIP(host) && { servername: host }) };
}

type Operation = Awaited<ReturnType<Awaited<ReturnType<HiveClient["openSession"]>>["executeStatement"]>>;
type WireValue = string | number | boolean | Buffer | { buffer: Buffer; offset: number };
/** One of these is set, by the column's type. */
type WireColumn = Record<string, { values: WireValue[]; nulls: Buffer } | null>;

/** The server replaces `${name}` even inside a literal, so `$` is escaped as well. */
function quote(text: string): string {
  const escaped = text.replace(/[\\'$;\p{Cc}]/gu, (character) =>
    /[\\']/.test(character) ? `\\${character}` : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return `'${escaped}'`;
}

function cellOf(value: WireValue, type: number | undefined): Json {
  if (Buffer.isBuffer(value)) return binaryCell(value);
  if (typeof value === "object") return integerCell(value.buffer.readBigInt64BE(value.offset));
  if (typeof value === "number") return floatCell(value);
  return type === types.TTypeId.TIMESTAMP_TYPE ? timestampCell(String(value)) : value;
}

function cellsOf(column: WireColumn, type: number | undefined): Json[] {
  const data = Object.values(column).find(Boolean);
  const isNull = (row: number): boolean => Boolean((data?.nulls[row >> 3] ?? 0) & (1 << (row & 7)));
  return data?.values.map((value, row) => (isNull(row) ? null : cellOf(value, type))) ?? [];
}

/** Servers always say that there are no more rows, so pages are read until an empty one. */
async function readRows(operation: Operation, sink: RowSink): Promise<void> {
  operation.setMaxRows(PAGE_ROWS);
  for (let first = true; ; first = false) {
    await operation.fetch(FETCH_NEXT);
    const described = operation.getSchema()?.columns ?? [];
    if (first) sink.columns(described.map(({ columnName }) => columnName));
    const columns = (operation.getData()[0]?.columns ?? []).map((column, index) =>
      cellsOf(column as unknown as WireColumn, described[index]?.typeDesc.types[0]?.primitiveEntry?.type),
    );
    operation.flush();
    if (!columns[0]?.length) return;
    for (const row of columns[0].keys()) sink.row(columns.map((cells) => cells[row] ?? null));
  }
}

/** HiveServer2 over Thrift's binary transport. */
export const open: OpenSession = async (connection) => {
  const { auth_mechanism, ssl, verify } = extrasOf(connection, Extras);
  const host = hostOf(connection);
  const options = ssl ? { ssl, ...tlsFor(host, verify) } : {};
  const credentials = { username: connection.login, password: connection.password };
  const client = new hive.HiveClient(TCLIService, types);
  const link = new hive.connections.TcpConnection();
  const socket = (): Socket | undefined => link.getConnection()?.connection;

  // The driver never settles a call whose link is lost, and what it rejects with is not an Error.
  const waiting = new Set<(error: Error) => void>();
  let lost: Error | undefined;
  const lose = (error: Error): void => {
    lost ??= error;
    socket()?.destroy();
    for (const reject of waiting) reject(lost);
  };
  client.on("error", lose).on("close", () => lose(new Error("HiveServer2 closed the connection.")));
  const call = <Value>(request: () => Promise<Value>): Promise<Value> =>
    new Promise((resolve, reject) => {
      if (lost) return reject(lost);
      waiting.add(reject);
      request()
        .then(resolve, ({ message }) => reject(new Error(message)))
        .finally(() => waiting.delete(reject));
    });

  const timer = setTimeout(lose, CONNECT_TIMEOUT_MS, new Error("HiveServer2 did not answer. Check auth_mechanism."));
  const session = await call(async () => {
    const authentication =
      auth_mechanism === "NOSASL"
        ? new hive.auth.NoSaslAuthentication()
        : new hive.auth.PlainTcpAuthentication(credentials);
    await client.connect({ host, port: connection.port ?? 10_000, options: options as never }, link, authentication);
    return client.openSession({
      ...credentials,
      client_protocol: types.TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V8,
      configuration: {
        "use:database": connection.schema ?? "default",
        "set:hiveconf:hive.resultset.use.unique.column.names": "false",
      } as never,
    });
  })
    .catch((error) => {
      lose(error);
      throw error;
    })
    .finally(() => clearTimeout(timer));

  let running: Operation | undefined;
  return {
    syntax: { dialect: "hive", backslashEscapes: true },
    placeholder: (_, value) => literalOf(value, quote),
    async execute({ text }, sink) {
      const operation = await call(() => session.executeStatement(text, { runAsync: true }));
      running = operation;
      try {
        for (let pause = 20; ; pause = Math.min(pause * 2, MAX_POLL_MS)) {
          const { operationState: state, errorMessage } = await call(() => operation.status(false));
          if (state === FINISHED_STATE) break;
          if (![INITIALIZED_STATE, PENDING_STATE, RUNNING_STATE].includes(state)) {
            throw new Error(errorMessage?.split(/\n\s+at /)[0] ?? "The statement was cancelled on the server.");
          }
          await sleep(pause);
        }
        await call(() => readRows(operation, sink));
        return undefined;
      } finally {
        running = undefined;
        await call(() => operation.close()).catch(() => {});
      }
    },
    cancel: () => call(async () => void (await running?.cancel())),
    close() {
      const end = (): void => lose(new Error("The session was closed."));
      setTimeout(end, 5_000).unref();
      call(() => session.close()).then(end, end);
    },
  };
};
