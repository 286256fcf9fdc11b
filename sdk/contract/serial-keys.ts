// The idempotency keys that a client makes for itself. They ascend, so a server can tell a new one without a look-up.

const DIGITS = 12;
const LATER_KEY = new RegExp(`^(auto-[\\da-z]+-)(?!0+1$)\\d{${DIGITS}}$`);

/** `series` is made of lower-case letters and digits, and `number` starts at 1. */
export function serialKey(series: string, number: number): string {
  return `auto-${series}-${String(number).padStart(DIGITS, "0")}`;
}

/** What all keys of a series start with. Undefined for any other key, and for a series' first, often its only one. */
export function seriesPrefix(key: string): string | undefined {
  return LATER_KEY.exec(key)?.[1];
}
