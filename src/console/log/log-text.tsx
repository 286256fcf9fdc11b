import { useVirtualizer } from "@tanstack/react-virtual";
import { createElement, type ReactNode, type UIEvent, useEffect, useLayoutEffect, useRef } from "react";
import { countOf } from "../lib/format.js";
import { Scroller } from "../ui/layout.js";
import { useInstants } from "../ui/time.js";

const LINE_HEIGHT = 20;
/** The rest of a longer line is in the download. */
const SHOWN_CHARACTERS = 10_000;

function toneOf(line: string): string | undefined {
  const [, level] = /\b(ERROR|FATAL|CRITICAL|WARN|WARNING)\b/.exec(line.slice(0, 80)) ?? [];
  return level && (level.startsWith("WARN") ? "warning" : "danger");
}

function highlight(line: string, pattern: RegExp | undefined): ReactNode {
  const shown = line.slice(0, SHOWN_CHARACTERS);
  const parts = pattern
    ? shown.split(pattern).map((part, index) => (index % 2 ? createElement("mark", null, part) : part))
    : [shown];
  const rest = line.length > shown.length && <em> … and {countOf(line.length - shown.length, "more character")}</em>;
  return createElement("span", null, ...parts, rest);
}

interface LogTextProps {
  lines: string[];
  /** Absent while they are hidden. */
  times: (string | undefined)[] | undefined;
  pattern: RegExp | undefined;
  /** The line of the match that the user is at. */
  current: number | undefined;
  /** Changes whenever the user asks to see that line. */
  jump: object;
  following: boolean;
  setFollowing(following: boolean): void;
}

export function LogText({ lines, times, pattern, current, jump, following, setFollowing }: LogTextProps): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const format = useInstants();
  const lastTop = useRef(0);
  const virtual = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
    initialOffset: () => (following ? lines.length * LINE_HEIGHT : 0),
    overscan: 10,
    paddingStart: 8,
    paddingEnd: 8,
  });

  useLayoutEffect(() => {
    if (following) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  });
  useEffect(() => {
    if (jump && current !== undefined) virtual.scrollToIndex(current, { align: "center" });
  }, [virtual, current, jump]);

  // Scrolling up lets go of the end, and scrolling down to the end takes hold of it again.
  const onScroll = ({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: UIEvent<HTMLElement>): void => {
    const atEnd = scrollHeight - scrollTop - clientHeight < 2;
    if (scrollTop < lastTop.current && !atEnd) setFollowing(false);
    else if (scrollTop > lastTop.current && atEnd && !pattern) setFollowing(true);
    lastTop.current = scrollTop;
  };

  const gutter = `${String(lines.length).length}ch`;
  return (
    <Scroller label="Log" className="log" ref={scroller} onScroll={onScroll}>
      <div className="virtual" style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index, start }) => {
          const line = lines[index] ?? "";
          const at = times?.[index];
          return (
            <div
              key={index}
              ref={virtual.measureElement}
              data-index={index}
              data-tone={toneOf(line)}
              aria-current={index === current || undefined}
              style={{ top: start }}
            >
              <span className="number" style={{ width: gutter }}>
                {index + 1}
              </span>
              {at && (
                <time className="number" dateTime={at} title={format(at)}>
                  {format(at).split(" ")[1]}
                </time>
              )}
              {highlight(line, pattern)}
            </div>
          );
        })}
      </div>
    </Scroller>
  );
}
