import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useRef } from "react";
import type { List } from "../data/live.js";
import { DagScope } from "../data/session.js";
import { useScrollMemory } from "../lib/scroll.js";
import { Scroller } from "./layout.js";
import { Loaded } from "./placeholders.js";

/** The next page is read when the user comes this close to the last row. */
const LOOKAHEAD_ROWS = 15;

export interface Column<Row> {
  title: string;
  cell(row: Row, index: number): ReactNode;
  /** In pixels, or in CSS. Columns with no width share the rest. */
  width?: number | string;
  /** The least room in which it is shown. */
  from?: "small" | "medium" | "large";
  /** Its title is for screen readers only. */
  untitled?: boolean;
  end?: boolean;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  keyOf(row: Row): string | number;
  rowHeight?: number;
  isSelected?(row: Row): boolean;
  /** The DAG on which the row's controls act, since a person's role may differ between DAGs. */
  dagOf?(row: Row): string;
}

/** Draws only the rows in view. */
export function Table<Row>(
  props: TableProps<Row> & { rows: Row[] } & Pick<List<Row>, "identity" | "loadMore">,
): ReactNode {
  const { label, columns, rows, keyOf, rowHeight = 40, isSelected, dagOf, identity, loadMore } = props;
  const scroller = useRef<HTMLElement>(null);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 6,
  });
  useScrollMemory(scroller, `${label} ${identity}`, rows.length);
  const items = virtual.getVirtualItems();
  const last = items.at(-1);
  const nearEnd = last !== undefined && last.index >= rows.length - LOOKAHEAD_ROWS;
  useEffect(() => {
    if (nearEnd) loadMore?.();
  }, [nearEnd, loadMore]);

  const padding = { paddingTop: items[0]?.start, height: virtual.getTotalSize() + 33 };
  return (
    <Scroller label={label} className="table" ref={scroller}>
      <div style={padding}>
        <table aria-rowcount={rows.length + 1}>
          <thead>
            <tr>
              {columns.map(({ title, width, from, untitled, end }) => (
                <th key={title} scope="col" style={{ width }} data-from={from} data-end={end}>
                  <span className={untitled ? "unseen" : undefined}>{title}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {items.map(({ index }) => {
              const row = rows[index] as Row;
              return (
                <tr
                  key={keyOf(row)}
                  aria-rowindex={index + 2}
                  style={{ height: rowHeight }}
                  data-selected={isSelected?.(row) || undefined}
                >
                  {columns.map(({ title, cell, from, end }) => (
                    <td key={title} data-from={from} data-end={end}>
                      {dagOf ? <DagScope value={dagOf(row)}>{cell(row, index)}</DagScope> : cell(row, index)}
                    </td>
                  ))}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </Scroller>
  );
}

/** A table with its loading, error and empty states. */
export function ListTable<Row>({
  list,
  empty,
  ...table
}: TableProps<Row> & { list: List<Row>; empty: ReactNode }): ReactNode {
  return (
    <Loaded from={list}>
      {(rows) =>
        rows.length > 0 ? <Table {...table} rows={rows} identity={list.identity} loadMore={list.loadMore} /> : empty
      }
    </Loaded>
  );
}
