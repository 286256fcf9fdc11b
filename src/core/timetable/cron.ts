import { LRUCache } from "lru-cache";
import { DAY, SECOND } from "../../../sdk/contract/duration.js";
import { invalidCron, parseCron } from "./cron-fields.js";
import type { Cadence, Interval } from "./types.js";
import { WallClock } from "./wall-clock.js";
import { type Span, Zone } from "./zone.js";

const cadences = new LRUCache<string, CronCadence>({ max: 20_000 });

/** DAGs with the same schedule share one. */
export function cronCadence(expressions: string[], timezone: string): Cadence {
  const key = JSON.stringify([timezone, expressions]);
  const cadence = cadences.get(key) ?? new CronCadence(expressions.map((expression) => new Cron(expression, timezone)));
  cadences.set(key, cadence);
  return cadence;
}

/**
 * A cron that names all 24 hours fires at every instant whose wall time matches. Any other fires once for each
 * matching wall time: in the second pass of a repeated one, and later by the length of the jump for a skipped one.
 */
class Cron {
  readonly #clock: WallClock;
  readonly #zone: Zone;
  readonly #allHours: boolean;

  constructor(expression: string, timezone: string) {
    const fields = parseCron(expression);
    this.#clock = new WallClock(fields);
    this.#zone = new Zone(timezone);
    this.#allHours = fields.hours.length === 24;
    if (!Number.isFinite(this.#clock.atOrAfter(0))) throw invalidCron(expression, "none of its months has such a day");
  }

  after(instant: number): number {
    let tick = Number.POSITIVE_INFINITY;
    // A tick that a jump has moved can lie up to a day beyond its span.
    let span: Span | undefined = this.#zone.spanBefore(instant - DAY);
    for (; span && span.from < tick; span = span.next) {
      const from = Math.max(instant + 1, span.from);
      const to = this.#allHours ? span.to : span.to + span.jump;
      if (from >= to) continue;
      const match = this.#clock.atOrAfter(from + span.offset) - span.offset;
      if (match < to) tick = Math.min(tick, match);
    }
    return tick;
  }
}

/** Ticks whenever any of its crons fires. */
class CronCadence implements Cadence {
  readonly #crons: Cron[];

  constructor(crons: Cron[]) {
    this.#crons = crons;
  }

  after(instant: number): number {
    let tick = Number.POSITIVE_INFINITY;
    for (const cron of this.#crons) tick = Math.min(tick, cron.after(instant));
    return tick;
  }

  ceil(instant: number): number {
    return this.after(instant - 1);
  }

  /** Bisects over `after`, so that the rules for clock changes exist only once. */
  floor(instant: number): number {
    let tick = this.ceil(instant);
    for (let reach = SECOND; tick > instant; reach *= 8) tick = this.after(instant - reach);
    for (let latest = instant; this.after(tick) <= latest; ) {
      const middle = Math.floor((tick + latest) / 2);
      const later = this.after(middle);
      if (later <= latest) tick = later;
      else latest = middle;
    }
    return tick;
  }

  openAt(instant: number): number {
    return this.floor(instant);
  }

  skipToLatest(start: number, now: number): number {
    return this.after(this.after(start)) > now ? start : this.endedBy(now).start;
  }

  endedBy(instant: number): Interval {
    const end = this.floor(instant);
    return { start: this.floor(end - 1), end };
  }

  *ticksFrom(instant: number): Iterable<number> {
    for (let tick = this.ceil(instant); ; tick = this.after(tick)) yield tick;
  }
}
