import * as v from "valibot";
import { DagwireError, FIRST_INSTANT, LAST_INSTANT } from "../../../../sdk/contract/index.js";
import { checkRange } from "../../../store/queries/filters.js";
import type { Position, RowList } from "../../../store/queries/index.js";

export const MAX_PAGE_SIZE = 1_000;

export interface PageArgs {
  first: number;
  after?: string | null;
}

export interface PageInfo {
  hasNextPage: boolean;
  hasPreviousPage: boolean;
  startCursor?: string;
  endCursor?: string;
}

interface Item<Node> {
  node: Node;
  position: unknown[];
}

interface Slice<Node> {
  items: Item<Node>[];
  hasMore: boolean;
}

/** A cursor connection. Its methods are its fields, so nothing is read or counted unless it is selected. */
export class Page<Node> {
  readonly totalCount: () => Promise<number>;
  readonly #args: PageArgs;
  readonly #read: () => Promise<Slice<Node>>;
  #slice: Promise<Slice<Node>> | undefined;

  constructor(args: PageArgs, read: () => Promise<Slice<Node>>, count: () => Promise<number>) {
    checkRange("first", args.first, 0, MAX_PAGE_SIZE);
    this.#args = args;
    this.#read = read;
    this.totalCount = count;
  }

  async nodes(): Promise<Node[]> {
    return (await this.#load()).items.map(({ node }) => node);
  }

  async edges(): Promise<{ node: Node; cursor: string }[]> {
    return (await this.#load()).items.map((item) => ({ node: item.node, cursor: cursorOf(item) }));
  }

  async pageInfo(): Promise<PageInfo> {
    const { items, hasMore } = await this.#load();
    const [startCursor, endCursor] = [items[0], items.at(-1)].map((item) => item && cursorOf(item));
    return { hasNextPage: hasMore, hasPreviousPage: this.#args.after != null, startCursor, endCursor };
  }

  /** An item that maps to null has been deleted since it was listed, and is left out. */
  map<Mapped>(convert: (node: Node) => Promise<Mapped | null>): Page<Mapped> {
    const read = async (): Promise<Slice<Mapped>> => {
      const { items, hasMore } = await this.#load();
      const nodes = await Promise.all(items.map(({ node }) => convert(node)));
      const mapped = items.map(({ position }, index) => ({ node: nodes[index], position }));
      return { items: mapped.filter(({ node }) => node !== null) as Item<Mapped>[], hasMore };
    };
    return new Page(this.#args, read, this.totalCount);
  }

  #load(): Promise<Slice<Node>> {
    this.#slice ??= this.#read();
    return this.#slice;
  }
}

function cursorOf({ position }: Item<unknown>): string {
  return Buffer.from(JSON.stringify(position)).toString("base64url");
}

const whole = (min: number, max: number) => v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));
const CURSOR_PARTS: Record<string, v.GenericSchema<string | number, Position[number]>> = {
  Int: whole(-1, 2 ** 31 - 1),
  DateTime: v.pipe(
    whole(FIRST_INSTANT, LAST_INSTANT),
    v.transform((instant) => new Date(instant)),
  ),
};

function parseCursor(cursor: string, types: (string | undefined)[]): Position {
  const schema = v.strictTuple(types.map((type) => CURSOR_PARTS[type ?? ""] ?? v.string()));
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), Buffer.from(cursor, "base64url").toString());
  if (parsed.success) return parsed.output;
  throw new DagwireError("INVALID_INPUT", "`after` is not a cursor of this list. Pass an `endCursor` unchanged.");
}

export function pageOfRows<Row>(list: RowList<Row>, args: PageArgs): Page<Row> {
  const after = args.after == null ? undefined : parseCursor(args.after, list.positionTypes);
  const read = async (): Promise<Slice<Row>> => {
    const rows = await list.read(args.first + 1, after);
    const items = rows.slice(0, args.first).map((node) => ({ node, position: list.positionOf(node) }));
    return { items, hasMore: rows.length > args.first };
  };
  return new Page(args, read, list.count);
}

/** For the short lists that are held whole. `nameOf` is unique, and gives the order. */
export function pageOfItems<Node>(nodes: Node[], nameOf: (node: Node) => string, args: PageArgs): Page<Node> {
  const [after] = args.after == null ? [] : parseCursor(args.after, ["String"]);
  const rest = nodes
    .filter((node) => after === undefined || nameOf(node) > after)
    .sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
  const items = rest.slice(0, args.first).map((node) => ({ node, position: [nameOf(node)] }));
  return new Page(
    args,
    async () => ({ items, hasMore: rest.length > args.first }),
    async () => nodes.length,
  );
}
