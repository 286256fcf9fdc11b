import { type RefObject, useLayoutEffect, useRef } from "react";

const MOST_REMEMBERED = 100;

const positions = new Map<string, ScrollToOptions>();
/** The address that Back or Forward last led to, until the next link is followed. */
let returnedTo: string | undefined;

export function followHistory(): void {
  addEventListener("popstate", () => {
    returnedTo = location.href;
  });
  // The router announces its own navigations with this event.
  addEventListener("pushState", () => {
    returnedTo = undefined;
  });
}

/**
 * Scrolls a list to its start when `content`, which names what it lists, changes, and to where it was on Back.
 * That place may lie pages away, so it is sought again whenever `length` grows, until the user takes over.
 */
export function useScrollMemory(scroller: RefObject<HTMLElement | null>, content: string, length: number): void {
  const sought = useRef<ScrollToOptions>(undefined);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const key = `${location.pathname} ${content}`;
    sought.current = (returnedTo === location.href && positions.get(key)) || { top: 0, left: 0 };
    const stop = new AbortController();
    const listen = (type: string, listener: () => void): void =>
      element.addEventListener(type, listener, { signal: stop.signal, passive: true });
    const remember = (): void => {
      positions.delete(key);
      positions.set(key, sought.current ?? { top: element.scrollTop, left: element.scrollLeft });
      if (positions.size > MOST_REMEMBERED) positions.delete(positions.keys().next().value as string);
    };
    remember();
    listen("scroll", remember);
    for (const type of ["wheel", "pointerdown", "keydown"])
      listen(type, () => {
        sought.current = undefined;
      });
    return () => stop.abort();
  }, [scroller, content]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: new content or more of it is a new chance
  useLayoutEffect(() => {
    if (!sought.current || !scroller.current) return;
    scroller.current.scrollTo(sought.current);
    if (scroller.current.scrollTop + 1 >= (sought.current.top ?? 0)) sought.current = undefined;
  }, [scroller, content, length]);
}
