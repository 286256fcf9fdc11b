import { type Connection, canonicalJson } from "../../../sdk/contract/index.js";

const IDLE_MS = 60_000;
const MAX_IDLE = 8;

export interface Poolable {
  /** Present when another attempt may have it next. */
  readonly reuse?: {
    /** Forgets all that the last attempt did, and stops keeping the process alive. */
    park(): Promise<void>;
    /** Rejects if it no longer works. */
    resume(): Promise<void>;
  };
  /** Never fails. It may wait for a process of ours to end, but not for a server. */
  close(): void | Promise<void>;
}

interface Parked<Item> {
  item: Item;
  timer: NodeJS.Timeout;
}

interface Shelf<Item> {
  settings: string;
  parked: Set<Parked<Item>>;
}

export interface Checkout<Item> {
  item: Item;
  /** Keeps the item for a later attempt, or closes it. */
  release(): Promise<void>;
}

/** A link that a firewall dropped never answers, so tidying up is not waited on for long. */
function succeedsSoon(work: Promise<void>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, 5_000, false);
    work
      .then(() => true)
      .catch(() => false)
      .then((succeeded) => {
        clearTimeout(timer);
        resolve(succeeded);
      });
  });
}

/** Keeps clients between the attempts of one process. Each is lent to one attempt at a time. */
export class Pool<Item extends Poolable> {
  private readonly shelves = new Map<string, Shelf<Item>>();

  async checkout(connection: Connection, open: () => Promise<Item>): Promise<Checkout<Item>> {
    const shelf = this.shelfFor(connection);
    const item = (await this.resumeOne(shelf)) ?? (await open());
    const release = async (): Promise<void> => {
      const clean = item.reuse && (await succeedsSoon(item.reuse.park()));
      if (!clean || this.shelves.get(connection.id) !== shelf || shelf.parked.size >= MAX_IDLE) return item.close();
      const parked: Parked<Item> = { item, timer: setTimeout(() => this.take(shelf, parked).close(), IDLE_MS).unref() };
      shelf.parked.add(parked);
    };
    return { item, release };
  }

  private shelfFor(connection: Connection): Shelf<Item> {
    const settings = canonicalJson(connection);
    const known = this.shelves.get(connection.id);
    if (known?.settings === settings) return known;
    if (known) for (const parked of known.parked) this.take(known, parked).close();
    const shelf = { settings, parked: new Set<Parked<Item>>() };
    this.shelves.set(connection.id, shelf);
    return shelf;
  }

  private async resumeOne(shelf: Shelf<Item>): Promise<Item | undefined> {
    for (const parked of shelf.parked) {
      const item = this.take(shelf, parked);
      if (item.reuse && (await succeedsSoon(item.reuse.resume()))) return item;
      item.close();
    }
    return undefined;
  }

  private take(shelf: Shelf<Item>, parked: Parked<Item>): Item {
    clearTimeout(parked.timer);
    shelf.parked.delete(parked);
    return parked.item;
  }
}
