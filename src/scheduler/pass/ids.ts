import { randomInt } from "node:crypto";

const digits = (value: number, width: number): string => value.toString(36).padStart(width, "0");
const IDS_PER_MS = 36 ** 3;

/** Sorts before every id of that millisecond, and after all earlier ones. */
export function firstIdAt(ms: number): string {
  return digits(Math.min(Math.max(0, Math.floor(ms)), 36 ** 9 - 1), 9);
}

/** Gives a maker of 18-character ids that sort by time of creation. */
export function createIds(): (now: number) => string {
  const origin = digits(randomInt(36 ** 6), 6);
  let time = 0;
  let count = 0;
  return (now) => {
    if (now > time || ++count === IDS_PER_MS) {
      time = Math.max(now, time + 1);
      count = 0;
    }
    return firstIdAt(time) + digits(count, 3) + origin;
  };
}

export const newId: (now: number) => string = createIds();
