import { type ReactNode, useCallback } from "react";
import { formatDistance, formatDuration, formatInstant } from "../lib/format.js";
import { useClockText } from "../lib/hooks.js";
import { timeZone } from "../lib/settings.js";
import { useStore } from "../lib/store.js";
import { Dash } from "./text.js";

/** Formats instants in the chosen time zone. */
export function useInstants(): (instant: string) => string {
  const zone = useStore(timeZone);
  return useCallback((instant) => formatInstant(instant, zone), [zone]);
}

/** In the chosen time zone, unless `zone` names another. */
export function Time({ at, zone }: { at: string | null | undefined; zone?: string }): ReactNode {
  const chosen = useStore(timeZone);
  if (!at) return <Dash />;
  const [date, time, offset] = formatInstant(at, zone ?? chosen).split(" ");
  return (
    <time dateTime={at} title={`${date} ${time} in ${zone ?? chosen}`}>
      <span className="day">{date}</span> {time} <span className="offset">{offset}</span>
    </time>
  );
}

export function RelativeTime({ at }: { at: string | null | undefined }): ReactNode {
  const format = useInstants();
  const text = useClockText((now) => {
    const ahead = Date.parse(at ?? "") - now;
    // The clock ticks once a second, so what has just happened can seem to lie ahead.
    return formatDistance(Math.abs(ahead) < 2000 ? 0 : ahead);
  });
  return at ? (
    <time dateTime={at} title={format(at)}>
      {text}
    </time>
  ) : (
    <Dash />
  );
}

/** From the latest start to the end, and counting until there is an end. */
export function Elapsed({
  of,
}: {
  of: { startedAt: string | null; restartedAt?: string | null; endedAt: string | null };
}): ReactNode {
  const { endedAt } = of;
  const startedAt = of.restartedAt ?? of.startedAt;
  const text = useClockText((now) => {
    if (!startedAt) return "";
    if (endedAt) return formatDuration(Date.parse(endedAt) - Date.parse(startedAt));
    const seconds = Math.floor((now - Date.parse(startedAt)) / 1000);
    return seconds < 1 ? "0s" : formatDuration(seconds * 1000);
  });
  return text ? <span className="numeric">{text}</span> : <Dash />;
}
