// The other end of the bridge for SQLite.
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import Database from "libsql";
import { type Json, messageOf } from "../../../../../sdk/contract/index.js";
import type { BridgeReply } from "../bridge.js";
import { binaryCell, floatCell, integerCell } from "../values.js";

const BUSY_TIMEOUT_MS = 30_000;

type Value = null | string | number | bigint | Uint8Array;

let database: Database.Database;

function decodeField(field: string): Value {
  const bytes = Buffer.from(field.slice(1), "base64");
  switch (field[0]) {
    case "n":
      return null;
    case "x":
      return bytes;
    case "f":
      return Number(String(bytes));
    case "b":
      return String(bytes) === "true" ? 1n : 0n;
    case "i": {
      const integer = BigInt(String(bytes));
      if (BigInt.asIntN(64, integer) !== integer) throw new Error(`SQLite has no room for the integer ${integer}.`);
      return integer;
    }
    default:
      // The driver would cut the text there.
      if (bytes.includes(0)) throw new Error("Text for SQLite cannot hold a NUL character. Bind it as bytes.");
      return String(bytes);
  }
}

function cellOf(value: Value | ArrayBuffer): Json {
  if (typeof value === "bigint") return integerCell(value);
  if (typeof value === "number") return floatCell(value);
  return value === null || typeof value === "string" ? value : binaryCell(new Uint8Array(value));
}

async function reply(message: BridgeReply): Promise<void> {
  if (!process.stdout.write(`${JSON.stringify(message)}\n`)) await once(process.stdout, "drain");
}

function open(path: string): null {
  // An absolute path keeps the driver from reading the text as the URL of a server.
  database = new Database(path === ":memory:" ? path : resolve(path));
  // Unlike SQLite itself, the driver starts with foreign keys on. A script that rebuilds a table would empty its children.
  database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA foreign_keys = OFF`);
  return null;
}

async function execute(text: string, values: Value[]): Promise<number | null> {
  const statement = database.prepare(text);
  const columns = statement.columns().map(({ name }) => name);
  if (columns.length === 0) return statement.run(values).changes;
  await reply({ columns });
  for (const row of statement.raw().safeIntegers().iterate(values)) await reply({ row: (row as Value[]).map(cellOf) });
  return null;
}

function perform(command: string | undefined, text: string, values: Value[]): Promise<number | null> | number | null {
  if (command === "open") return open(text);
  return command === "inTransaction" ? Number(database.inTransaction) : execute(text, values);
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    const [command, ...fields] = line.split(" ");
    const [text, ...values] = fields.map(decodeField);
    await reply({ done: await perform(command, String(text), values) });
  } catch (error) {
    await reply({ error: messageOf(error) });
  }
}
