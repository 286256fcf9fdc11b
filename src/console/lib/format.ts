const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
  ["s", 1_000],
] as const;

const CLOCK: Intl.DateTimeFormatOptions = {
  year: "numeric",
  month: "2-digit",
  day: "2-digit",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  timeZoneName: "shortOffset",
};

const clocks = new Map<string, Intl.DateTimeFormat>();
const numbers = new Intl.NumberFormat("en");

/** As `2026-01-31 14:05:09 UTC+1`. Swedish writes dates and times that way. */
export function formatInstant(instant: string, timeZone: string): string {
  const clock = clocks.get(timeZone) ?? new Intl.DateTimeFormat("sv-SE", { ...CLOCK, timeZone });
  clocks.set(timeZone, clock);
  return clock.format(new Date(instant)).replace(/GMT(\+0$)?/, "UTC");
}

/** Whether a date input's year has been typed in full. */
export function isWholeDay(text: string): boolean {
  return /^[1-9]\d{3}-\d\d-\d\d$/.test(text);
}

/** In its two largest units. */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.max(0, Number(ms.toFixed(ms < 10 ? 1 : 0)))}ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))}s`;
  const whole = Math.round(ms / 1000) * 1000;
  const index = UNITS.findIndex(([, size]) => whole >= size);
  const [[large, largeSize], [small, smallSize]] = UNITS.slice(index) as [[string, number], [string, number]];
  const rest = Math.floor((whole % largeSize) / smallSize);
  return `${Math.floor(whole / largeSize)}${large}${rest ? ` ${rest}${small}` : ""}`;
}

/** `ahead` is negative for the past. */
export function formatDistance(ahead: number): string {
  const unit = UNITS.find(([, size]) => Math.abs(ahead) >= size);
  if (!unit) return "now";
  const amount = `${Math.floor(Math.abs(ahead) / unit[1])}${unit[0]}`;
  return ahead > 0 ? `in ${amount}` : `${amount} ago`;
}

export function formatNumber(value: number): string {
  return numbers.format(value);
}

export function countOf(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatNumber(count)} ${count === 1 ? noun : plural}`;
}

/** `UP_FOR_RETRY` becomes `Up for retry`. */
export function inWords(constant: string): string {
  return constant.charAt(0).toUpperCase() + constant.slice(1).toLowerCase().replaceAll("_", " ");
}

export function instanceName({ taskId, mapIndex = -1 }: { taskId: string; mapIndex?: number | undefined }): string {
  return mapIndex < 0 ? taskId : `${taskId}[${mapIndex}]`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
