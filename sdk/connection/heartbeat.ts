import type { Clock } from "../contract/clock.js";

export interface HeartbeatLimits {
  /** A connection that stays silent through this many beats is given up at the next. */
  silentBeats: number;
  /** The same, for one that talks but leaves one thing unanswered. */
  awaitedBeats: number;
}

export interface Watched {
  intervalMs(): number;
  /** True while a large frame is on its way, which holds everything else up. */
  transferring?(): boolean;
  /** Stands for the oldest things that the server has yet to acknowledge. */
  awaited(): unknown[];
  /** `silent` is true if nothing has been heard since the last beat. */
  ping(silent: boolean): void;
  giveUp(): void;
}

/** Watches one connection. It counts beats and not time, so that a stall of this process is not blamed on the server. */
export class Heartbeat {
  private silentBeats = 0;
  private waits = new Map<unknown, number>();
  private cancel: (() => void) | undefined;

  constructor(
    private readonly clock: Pick<Clock, "after">,
    private readonly limits: HeartbeatLimits,
    private readonly connection: Watched,
  ) {
    this.beatLater();
  }

  heard(): void {
    this.silentBeats = 0;
  }

  stop(): void {
    this.cancel?.();
  }

  private beatLater(): void {
    this.cancel = this.clock.after(this.connection.intervalMs(), () => {
      if (!this.healthy()) return this.connection.giveUp();
      this.beatLater();
      this.connection.ping(this.silentBeats > 1);
    });
  }

  private healthy(): boolean {
    if (this.connection.transferring?.()) {
      this.heard();
      return true;
    }
    const awaited = this.connection.awaited().filter((item) => item !== undefined);
    this.waits = new Map(awaited.map((item) => [item, (this.waits.get(item) ?? 0) + 1]));
    const { silentBeats, awaitedBeats } = this.limits;
    return this.silentBeats++ < silentBeats && Math.max(0, ...this.waits.values()) <= awaitedBeats;
  }
}
