import type { FieldPacket } from "mysql2";
import type { Json } from "../../../../../sdk/contract/index.js";
import { binaryCell, floatCell, integerCell, parseExactly, timestampCell } from "../values.js";
import { mysql } from "./link.js";

const { Types } = mysql;
const BINARY_FLAG = 128;

/** The fewest digits that name a 32-bit float. Widened to a double, 0.1 would be 0.10000000149011612. */
function singleCell(value: number): Json {
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === Math.fround(value)) return floatCell(short);
  }
  return floatCell(value);
}

/**
 * A BIT column arrives as bytes, but some expressions over one arrive as decimal digits under the same type. MariaDB
 * flags those. On MySQL the only sign is that they do not fit the type's width.
 */
function bitCell(bytes: Buffer, { flags, columnLength: width = 64 }: FieldPacket): Json {
  const number = BigInt(`0x0${bytes.toString("hex")}`);
  const fits = bytes.length === Math.ceil(width / 8) && number >> BigInt(width) === 0n;
  const text = bytes.toString("latin1");
  return integerCell(/^\d+$/.test(text) && (!fits || Number(flags) & BINARY_FLAG) ? text : number);
}

export function cellOf(value: Json | Buffer, field: FieldPacket & { extendedFormat?: string }): Json {
  if (value === null) return null;
  const type = field.columnType;
  if (type === Types.JSON || field.extendedFormat === "json") return parseExactly(String(value));
  if (Buffer.isBuffer(value)) return type === Types.BIT ? bitCell(value, field) : binaryCell(value);
  if (type === Types.LONGLONG) return integerCell(String(value));
  if (type === Types.FLOAT) return singleCell(value as number);
  // No vector is empty: that is how the driver reads a NULL.
  if (type === Types.VECTOR) return (value as number[]).length > 0 ? (value as number[]).map(singleCell) : null;
  return type === Types.DATETIME || type === Types.TIMESTAMP ? timestampCell(String(value)) : value;
}
