import { Temporal } from "temporal-polyfill";
import { fail, unsupported } from "../errors.js";
import {
  asInt,
  asString,
  expected,
  isString,
  type Methods,
  methodOf,
  Namespace,
  namedTuple,
  own,
  PyObject,
  type Value,
} from "../python/values.js";
import { type Kind, pendulumFormat, strftime } from "./strftime.js";
import { DAY, FIELDS, Interval, named, optional, RelativeDelta, TimeDelta, UNITS } from "./timedelta.js";

type Zoned = Temporal.ZonedDateTime;

type Fold = "earlier" | "later";

function foldOf(at: Zoned): Fold {
  return at.timeZoneId === "UTC" || at.toPlainDateTime().toZonedDateTime(at.timeZoneId).equals(at)
    ? "earlier"
    : "later";
}

export class TimeZone extends PyObject {
  readonly type = "timezone";

  constructor(readonly name: string) {
    super();
  }

  member(name: string): Value | undefined {
    return name === "name" || name === "key" ? this.name : undefined;
  }

  override str(): string {
    return this.name;
  }
}

export class DateTime extends PyObject {
  readonly type: string;

  constructor(
    readonly at: Zoned,
    readonly kind: Kind,
    /** Python's `fold`: which instant a repeated or skipped wall time stands for. */
    private readonly fold: Fold = foldOf(at),
  ) {
    super();
    this.type = kind === "date" ? "date" : "datetime";
    if (at.year < 1 || at.year > 9999) fail("the date is out of range");
  }

  static utc(epochMs: number, kind: Kind = "pendulum"): DateTime {
    return new DateTime(Temporal.Instant.fromEpochMilliseconds(epochMs).toZonedDateTimeISO("UTC"), kind);
  }

  /** The same kind of value at another time. */
  moved(at: Zoned): DateTime {
    return new DateTime(this.kind === "date" ? at.startOfDay() : at, this.kind);
  }

  private atWallTime(wall: Temporal.PlainDateTime, fold = this.fold): DateTime {
    const at = wall.toZonedDateTime(this.at.timeZoneId, { disambiguation: fold });
    return this.kind === "date" ? this.moved(at) : new DateTime(at, this.kind, fold);
  }

  replaced({ microsecond, ...fields }: Record<string, number>, overflow: "reject" | "constrain" = "reject"): DateTime {
    const fraction =
      microsecond === undefined ? {} : { millisecond: Math.floor(microsecond / 1000), microsecond: microsecond % 1000 };
    return this.atWallTime(this.at.toPlainDateTime().with({ nanosecond: 0, ...fields, ...fraction }, { overflow }));
  }

  /** As in pendulum, the wall clock moves if a calendar unit is given, and otherwise the instant does. */
  added(amounts: Record<string, number>, sign: number): DateTime {
    const {
      years = 0,
      months = 0,
      weeks = 0,
      days = 0,
      hours = 0,
      minutes = 0,
      seconds = 0,
      microseconds = 0,
    } = amounts;
    const time = { microseconds: sign * (((hours * 60 + minutes) * 60 + seconds) * 1e6 + microseconds) };
    if (!(years || months || weeks || days)) return this.moved(this.at.add(time));
    const wall = this.at.toPlainDateTime().add({ months: sign * (years * 12 + months) });
    return this.atWallTime(wall.add({ days: sign * (weeks * 7 + days) }).add(time), "later");
  }

  shift(delta: TimeDelta | RelativeDelta, sign: number): DateTime {
    if (delta instanceof RelativeDelta) {
      const { years = 0, months = 0, ...rest } = delta.amounts;
      const { year = this.at.year, month = this.at.month, day = this.at.day, ...time } = delta.fields;
      if (this.kind === "date" && Object.keys({ ...rest, ...time }).some((unit) => !/days|weeks/.test(unit))) {
        unsupported("adding a time of day to a date");
      }
      const inMonth = this.replaced({ year, month, day: 1 }).added({ years, months }, sign).at;
      const set = this.replaced({ year: inMonth.year, month: inMonth.month, day, ...time }, "constrain");
      return set.shift(new TimeDelta(set.added(rest, sign).wallMicroseconds - set.wallMicroseconds), 1);
    }
    const microseconds = this.kind === "date" ? delta.parts.days * DAY : delta.microseconds;
    const instant = this.at.epochNanoseconds + BigInt(sign) * microseconds * 1000n;
    return this.moved(new Temporal.ZonedDateTime(instant, this.at.timeZoneId));
  }

  private get wallMicroseconds(): bigint {
    return (this.at.epochNanoseconds + BigInt(this.at.offsetNanoseconds)) / 1000n;
  }

  comparableWith(other: DateTime): boolean {
    return this.kind === other.kind;
  }

  since(other: DateTime): TimeDelta {
    if (!this.comparableWith(other))
      fail("only two dates of the same kind, with a time zone or without, can be subtracted");
    const microseconds = (this.at.epochNanoseconds - other.at.epochNanoseconds) / 1000n;
    return this.kind === "pendulum" ? new Interval(microseconds) : new TimeDelta(microseconds);
  }

  get microsecond(): number {
    return this.at.millisecond * 1000 + this.at.microsecond;
  }

  isoTime(timespec = "auto"): string {
    const lengths = {
      hours: 2,
      minutes: 5,
      seconds: 8,
      milliseconds: 12,
      microseconds: 15,
      auto: this.microsecond ? 15 : 8,
    };
    return strftime(this, "%H:%M:%S.%f").slice(0, own(lengths, timespec) ?? fail(`unknown timespec "${timespec}"`));
  }

  iso(separator = "T", timespec = "auto"): string {
    const date = this.at.toPlainDate().toString();
    if (this.kind === "date") return date;
    return date + separator + this.isoTime(timespec) + (this.kind === "pendulum" ? this.at.offset : "");
  }

  override str(): string {
    return this.iso(" ");
  }

  member(name: string): Value | undefined {
    const read = own(NUMBERS, name);
    if (read) return BigInt(read(this.at, this));
    const zoned = this.kind === "pendulum";
    if (/^(tzinfo|tz|timezone)$/.test(name)) return zoned ? new TimeZone(this.at.timeZoneId) : null;
    if (name === "timezone_name" && zoned) return this.at.timeZoneId;
    return (
      methodOf(METHODS, this, name) ?? (this.kind === "naive" ? undefined : methodOf(PENDULUM_METHODS, this, name))
    );
  }
}

const NUMBERS: Record<string, (at: Zoned, date: DateTime) => number> = {
  year: (at) => at.year,
  month: (at) => at.month,
  day: (at) => at.day,
  hour: (at) => at.hour,
  minute: (at) => at.minute,
  second: (at) => at.second,
  microsecond: (_, date) => date.microsecond,
  quarter: (at) => Math.ceil(at.month / 3),
  day_of_week: (at) => at.dayOfWeek - 1,
  day_of_year: (at) => at.dayOfYear,
  week_of_year: (at) => at.weekOfYear ?? 0,
  week_of_month: (at) => Math.ceil((at.day + at.with({ day: 1 }).dayOfWeek - 1) / 7),
  days_in_month: (at) => at.daysInMonth,
  int_timestamp: (at) => Math.floor(at.epochMilliseconds / 1000),
  offset: (at) => at.offsetNanoseconds / 1e9,
};

function inZone(date: DateTime, zone: Value): DateTime {
  const name = zone instanceof TimeZone ? zone.name : isString(zone) ? zone.toString() : expected("a time zone", zone);
  return new DateTime(date.at.withTimeZone(name), "pendulum");
}

const METHODS: Methods<DateTime> = {
  strftime: ["format", (date, format) => strftime(date, asString(format))],
  isoformat: ["sep? timespec?", (date, sep = "T", timespec = "auto") => date.iso(asString(sep), asString(timespec))],
  ctime: ["", (date) => strftime(date, "%c")],
  tzname: ["", (date) => strftime(date, "%Z") || null],
  date: ["", (date) => new DateTime(date.at.toPlainDate().toZonedDateTime("UTC"), "date")],
  time: [
    "",
    (date) => Object.assign(new Namespace("time", {}, (name) => date.member(name)), { str: () => date.isoTime() }),
  ],
  timestamp: ["", (date) => Number(date.at.epochNanoseconds / 1000n) / 1e6],
  weekday: ["", (date) => BigInt(date.at.dayOfWeek - 1)],
  isoweekday: ["", (date) => BigInt(date.at.dayOfWeek)],
  toordinal: ["", (date) => BigInt(date.at.toPlainDate().since("0001-01-01").days + 1)],
  isocalendar: [
    "",
    ({ at }) =>
      namedTuple({ year: BigInt(at.yearOfWeek ?? 0), week: BigInt(at.weekOfYear ?? 0), weekday: BigInt(at.dayOfWeek) }),
  ],
  utcoffset: [
    "",
    (date) => (date.kind === "pendulum" ? TimeDelta.ofMicroseconds(date.at.offsetNanoseconds / 1000) : null),
  ],
  astimezone: ["tz", inZone],
  replace: [
    optional([...FIELDS, "tzinfo"]),
    (date, ...values) => {
      const replaced = date.replaced(named(FIELDS, values));
      const zone = values[FIELDS.length];
      if (zone === undefined) return replaced;
      const wall = replaced.at.toPlainDateTime();
      if (zone instanceof TimeZone) return new DateTime(wall.toZonedDateTime(zone.name), "pendulum");
      return zone === null ? new DateTime(wall.toZonedDateTime("UTC"), "naive") : expected("a time zone", zone);
    },
  ],
};

const STARTS = { month: 1, day: 1, hour: 0, minute: 0, second: 0, microsecond: 0 };
const ENDS = { month: 12, day: 31, hour: 23, minute: 59, second: 59, microsecond: 999_999 };

function edgeOf(date: DateTime, unit: string, edge: typeof STARTS): DateTime {
  const { dayOfWeek, month } = date.at;
  if (unit === "week") return edgeOf(date.added({ days: (edge === ENDS ? 7 : 1) - dayOfWeek }, 1), "day", edge);
  if (unit === "quarter") {
    return edgeOf(date.replaced({ month: Math.ceil(month / 3) * 3 - (edge === ENDS ? 0 : 2), day: 1 }), "month", edge);
  }
  const finer = FIELDS.includes(unit) ? FIELDS.indexOf(unit) : unsupported(`the unit "${unit}"`);
  return date.replaced(Object.fromEntries(Object.entries(edge).slice(finer)), "constrain");
}

function nearestWeekday(date: DateTime, weekday: Value, sign: number): DateTime {
  const distance = weekday === null ? 0 : sign * (asInt(weekday) + 1 - date.at.dayOfWeek);
  return edgeOf(date.added({ days: (distance + 7) % 7 || 7 }, sign), "day", STARTS);
}

const formatted = (format: string): Methods<DateTime>[string] => ["", (date) => pendulumFormat(date, format)];

const PENDULUM_METHODS: Methods<DateTime> = {
  add: [optional(UNITS), (date, ...amounts) => date.added(named(UNITS, amounts), 1)],
  subtract: [optional(UNITS), (date, ...amounts) => date.added(named(UNITS, amounts), -1)],
  set: [optional(FIELDS), (date, ...fields) => date.replaced(named(FIELDS, fields))],
  on: ["year month day", (date, ...fields) => date.replaced(named(FIELDS, fields))],
  at: [
    "hour minute? second? microsecond?",
    (date, ...time) => date.replaced({ minute: 0, second: 0, microsecond: 0, ...named(FIELDS.slice(3), time) }),
  ],
  start_of: ["unit", (date, unit) => edgeOf(date, asString(unit), STARTS)],
  end_of: ["unit", (date, unit) => edgeOf(date, asString(unit), ENDS)],
  first_of: ["unit", (date, unit) => edgeOf(date, asString(unit), STARTS)],
  last_of: ["unit", (date, unit) => edgeOf(edgeOf(date, asString(unit), ENDS), "day", STARTS)],
  next: ["day_of_week?", (date, weekday = null) => nearestWeekday(date, weekday, 1)],
  previous: ["day_of_week?", (date, weekday = null) => nearestWeekday(date, weekday, -1)],
  in_timezone: ["tz", inZone],
  in_tz: ["tz", inZone],
  naive: ["", (date) => new DateTime(date.at.toPlainDateTime().toZonedDateTime("UTC"), "naive")],
  is_leap_year: ["", (date) => date.at.inLeapYear],
  format: ["fmt", (date, format) => pendulumFormat(date, asString(format))],
  to_date_string: formatted("YYYY-MM-DD"),
  to_time_string: formatted("HH:mm:ss"),
  to_datetime_string: formatted("YYYY-MM-DD HH:mm:ss"),
  to_formatted_date_string: formatted("MMM DD, YYYY"),
  to_day_datetime_string: formatted("ddd, MMM D, YYYY h:mm A"),
  to_atom_string: formatted("YYYY-MM-DDTHH:mm:ssZ"),
  to_rfc2822_string: formatted("ddd, DD MMM YYYY HH:mm:ss ZZ"),
  to_rfc3339_string: ["", (date) => date.iso()],
  to_iso8601_string: ["", (date) => (date.at.timeZoneId === "UTC" ? date.iso().replace("+00:00", "Z") : date.iso())],
};
