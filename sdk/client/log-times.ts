/** Gives a function that takes a log's pages in order, and starts each of their lines with its time. */
export function lineTimer(): (page: { text: string; times: { offset: number; at: string }[] }) => string {
  let midLine = false;
  return ({ text, times }) =>
    times
      .map(({ offset, at }, index) => {
        const part = text.slice(offset, times[index + 1]?.offset);
        const timed = (midLine ? "" : `${at} `) + part.replace(/\n(?!$)/g, `\n${at} `);
        midLine = !part.endsWith("\n");
        return timed;
      })
      .join("");
}
