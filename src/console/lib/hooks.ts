import { useEffect, useState, useSyncExternalStore } from "react";
import { Store } from "./store.js";

const clock = new Store(Date.now());
setInterval(() => clock.set(Date.now()), 1000);

/** Follows a text that depends on the time, and renders again only when that text changes. */
export function useClockText(textAt: (now: number) => string): string {
  return useSyncExternalStore(clock.subscribe, () => textAt(clock.get()));
}

/** The time, which renders again every `everyMs`, if that is given. */
export function useNow(everyMs: number | undefined): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    if (everyMs === undefined) return;
    const timer = setInterval(() => setTick((tick) => tick + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}

/** Whether `condition` has held for the last `ms`. */
export function useLasting(condition: boolean, ms: number): boolean {
  const [lasted, setLasted] = useState(false);
  useEffect(() => {
    if (!condition) return setLasted(false);
    const timer = setTimeout(() => setLasted(true), ms);
    return () => clearTimeout(timer);
  }, [condition, ms]);
  return condition && lasted;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Dagwire`;
  }, [title]);
}
