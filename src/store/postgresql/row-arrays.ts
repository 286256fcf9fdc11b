// A table's rows travel as one parameter: an array of the table's row type, in PostgreSQL's binary format
// (array_recv and record_recv). Neither side then escapes or parses text, numbers or timestamps.
import type pg from "pg";
import type { Table } from "../batch.js";
import { type Column, TABLES, type TableShape } from "../generated/rows.js";
import { columnValue } from "../values.js";
import { run } from "./pool.js";

/** A table as this database holds it. */
export interface Layout {
  shape: TableShape;
  rowTypeId: number;
  /** In the table's own order. One that the model lacks is sent as null. */
  fields: { column: Column | undefined; index: number; typeId: number }[];
}

export type Layouts = Record<Table, Layout>;

export async function readLayouts(pool: pg.Pool): Promise<Layouts> {
  const { rows } = await run<{ table: string; rowTypeId: number; name: string; typeId: number }>(pool, {
    text: `
      SELECT relname AS "table", reltype AS "rowTypeId", attname AS "name", atttypid AS "typeId"
      FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
      WHERE relnamespace = quote_ident(current_schema())::regnamespace AND relname = ANY ($1)
        AND attnum > 0 AND NOT attisdropped
      ORDER BY attnum`,
    values: [Object.values(TABLES).map(({ name }) => name)],
  });
  const layouts = Object.entries(TABLES).map(([table, shape]): [string, Layout] => {
    const found = rows.filter((row) => row.table === shape.name);
    const missing = shape.columns.find((column) => !found.some(({ name }) => name === column.name));
    if (missing) throw new Error(`the column ${shape.name}.${missing.name} is missing`);
    const fields = found.map(({ name, typeId }) => {
      const index = shape.columns.findIndex((column) => column.name === name);
      return { column: shape.columns[index], index, typeId };
    });
    return [table, { shape, rowTypeId: found[0]?.rowTypeId ?? 0, fields }];
  });
  return Object.fromEntries(layouts) as Layouts;
}

const POSTGRES_EPOCH_MS = Date.UTC(2000, 0, 1);
const WORD = 2 ** 32;
const NULL_LENGTH = -1;
/** A field's type, its length and its largest fixed-size value. */
const FIELD_BYTES = 16;
const KEPT_BYTES = 1 << 18;
const SHORT_TEXT = 40;

class Output {
  bytes = Buffer.allocUnsafeSlow(KEPT_BYTES);
  view = new DataView(this.bytes.buffer);
  length = 0;

  reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const grown = Buffer.allocUnsafeSlow(Math.max(this.bytes.length * 2, this.length + count));
    this.bytes.copy(grown, 0, 0, this.length);
    this.bytes = grown;
    this.view = new DataView(grown.buffer);
  }

  int32(value: number): void {
    this.view.setInt32(this.length, value);
    this.length += 4;
  }

  /** Begins a field as null, and gives the position of its length. */
  openField(typeId: number): number {
    const { view, length } = this;
    view.setInt32(length, typeId);
    view.setInt32(length + 4, NULL_LENGTH);
    this.length = length + 8;
    return length + 4;
  }

  /** Writes `value * scale` exactly, though the product can exceed what a number holds. */
  int64(value: number, scale: number): void {
    const high = Math.floor(value / WORD);
    const low = (value - high * WORD) * scale;
    this.int32(high * scale + Math.floor(low / WORD));
    this.int32(low % WORD);
  }

  text(value: string): void {
    const { bytes, length } = this;
    let count = 0;
    // Most text is a short id, and copying that is quicker than a call into Node.
    if (value.length <= SHORT_TEXT) {
      for (let code = 0; count < value.length; bytes[length + count++] = code) {
        code = value.charCodeAt(count);
        if (code > 0x7f) break;
      }
    }
    this.length += count === value.length ? count : bytes.write(value, length);
  }

  /** Fills in the length that was left open at `position`. */
  closeLength(position: number): void {
    this.view.setInt32(position, this.length - position - 4);
  }
}

let output = new Output();

/** With `only`, the other columns are sent as null. */
export function encodeRows({ shape, rowTypeId, fields }: Layout, rows: Iterable<object>, only?: Column[]): Buffer {
  const out = output;
  let count = 0;
  out.length = 0;
  // One dimension, no null rows, the rows' type, their count and the first index.
  for (const word of [1, 0, rowTypeId, 0, 1]) out.int32(word);
  for (const row of rows) {
    count++;
    out.reserve(8 + fields.length * FIELD_BYTES);
    const rowStart = out.length;
    out.int32(0);
    out.int32(fields.length);
    const values = shape.values(row);
    for (const { column, index, typeId } of fields) {
      const fieldStart = out.openField(typeId);
      if (!column || (only && !only.includes(column))) continue;
      // Most fields are null, and the check costs more than the writing.
      const value = values[index] === null && column.optional ? null : columnValue(shape, column, values[index]);
      if (value === null) continue;
      if (typeof value === "string") {
        out.reserve(value.length * 3 + fields.length * FIELD_BYTES);
        out.text(value);
      } else if (column.type === "Int") out.int32(value);
      else if (column.type === "DateTime") out.int64(value - POSTGRES_EPOCH_MS, 1000);
      else if (column.type === "BigInt") out.int64(value, 1);
      else out.bytes[out.length++] = value;
      out.closeLength(fieldStart);
    }
    out.closeLength(rowStart);
  }
  out.view.setInt32(12, count);
  const encoded = out.bytes.subarray(0, out.length);
  if (out.bytes.length === KEPT_BYTES) return Buffer.from(encoded);
  output = new Output();
  return encoded;
}
