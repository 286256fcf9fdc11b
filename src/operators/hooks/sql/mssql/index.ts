import type { Request } from "tedious";
import * as v from "valibot";
import { DagwireError, type Json } from "../../../../../sdk/contract/index.js";
import { loadDriver } from "../../../drivers.js";
import { CONNECT_TIMEOUT_MS, extrasOf, Flag, hostOf } from "../../connection.js";
import { ask, DISCARD, type OpenSession, type SqlSession, type SqlValue } from "../session.js";
import { binaryCell, integerCell, isInteger, scalarOf } from "../values.js";

const { default: tedious } = await loadDriver("tedious", () => import("tedious"));
const { TYPES } = tedious;

const Extras = { encrypt: v.optional(Flag, true), trust_server_certificate: v.optional(Flag, false) };

interface Column {
  value: Json | Buffer | (Date & { nanosecondsDelta?: number });
  metadata: { colName: string; type: { name: string }; scale?: number };
}

function timeCell(value: Date & { nanosecondsDelta?: number }, type: string): string {
  const iso = value.toISOString();
  if (type.startsWith("Date") && !type.startsWith("DateTime")) return iso.slice(0, 10);
  // The driver keeps the four digits past the milliseconds apart, in seconds.
  const rest = Math.round((value.nanosecondsDelta ?? 0) * 1e7);
  const text = iso.slice(0, -1) + (rest ? String(rest).padStart(4, "0") : "");
  if (type.startsWith("Time")) return text.slice(11);
  return type === "DateTimeOffset" ? `${text}Z` : text;
}

/** The driver has already made a double of it, so the digits are sure only if there are at most 15. */
function decimalCell(value: number, { colName, scale = 4 }: Column["metadata"]): string {
  if (Math.abs(value) * 10 ** scale < 1e15) return value.toFixed(scale);
  const advice = `Select CAST(${colName || "..."} AS varchar(50)) instead`;
  throw new DagwireError("INVALID_VALUE", `SQL Server's driver rounds decimals of more than 15 digits. ${advice}.`);
}

export function cellOf({ value, metadata }: Column): Json {
  const type = metadata.type.name;
  if (Buffer.isBuffer(value)) return binaryCell(value);
  if (value instanceof Date) return timeCell(value, type);
  if (typeof value === "number" && /Decimal|Numeric|Money/.test(type)) return decimalCell(value, metadata);
  return typeof value === "string" && /^(BigInt|IntN)$/.test(type) ? integerCell(value) : value;
}

function addParameter(request: Request, name: string, given: SqlValue): void {
  const value = scalarOf(given);
  if (isInteger(value))
    request.addParameter(name, value >= -(2 ** 31) && value < 2 ** 31 ? TYPES.Int : TYPES.BigInt, String(value));
  else if (typeof value === "number") request.addParameter(name, TYPES.Float, value);
  else if (typeof value === "boolean") request.addParameter(name, TYPES.Bit, value);
  else if (value instanceof Date) request.addParameter(name, TYPES.DateTime2, value);
  else if (value instanceof Uint8Array) request.addParameter(name, TYPES.VarBinary, Buffer.from(value));
  else request.addParameter(name, TYPES.NVarChar, value);
}

export const open: OpenSession = async (connection) => {
  const { encrypt, trust_server_certificate } = extrasOf(connection, Extras);
  const link = new tedious.Connection({
    server: hostOf(connection),
    authentication: { type: "default", options: { userName: connection.login, password: connection.password } },
    options: {
      port: connection.port ?? 1433,
      database: connection.schema,
      appName: "dagwire",
      encrypt,
      trustServerCertificate: trust_server_certificate,
      connectTimeout: CONNECT_TIMEOUT_MS,
      requestTimeout: 0,
      // Without it, a batch goes on after most errors.
      abortTransactionOnError: true,
    },
  });
  // A lost link also fails the statement that is running, or the next one.
  link.on("error", () => {});
  await new Promise<void>((resolve, reject) => link.connect((error) => (error ? reject(error) : resolve())));

  const execute: SqlSession["execute"] = ({ text, values }, sink) =>
    new Promise((resolve, reject) => {
      let fault: unknown;
      const request = new tedious.Request(text, (error, count) => {
        if (error instanceof AggregateError) error.message = error.errors.map(({ message }) => message).join("\n");
        if (fault ?? error) reject(fault ?? error);
        else resolve(count);
      });
      request.on("columnMetadata", (columns) => sink.columns(Object.values(columns).map(({ colName }) => colName)));
      request.on("row", (columns: Column[]) => {
        try {
          if (sink !== DISCARD && !fault) sink.row(columns.map(cellOf));
        } catch (error) {
          fault = error;
          link.cancel();
        }
      });
      for (const [index, value] of values.entries()) addParameter(request, `p${index + 1}`, value);
      // Temporary tables and settings made by a statement with parameters end with it.
      if (values.length > 0) link.execSql(request);
      else link.execSqlBatch(request);
    });

  const session: SqlSession = {
    syntax: { dialect: "mssql", backslashEscapes: false },
    placeholder: (position) => `@p${position}`,
    execute,
    cancel: async () => void link.cancel(),
    transaction: (step) => ask(execute, `${step} TRANSACTION`),
    inTransaction: () => link.inTransaction,
    rolledBack: () => !link.inTransaction,
    close: () => link.close(),
  };
  link.on("infoMessage", ({ message }) => session.onNotice?.({ text: message, warning: false }));
  return session;
};
