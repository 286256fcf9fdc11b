// A run token is for a customer's browser, which should learn nothing of the code behind its run.

/** A frame of JavaScript or Java, or one of Python with the lines of source under it. */
const FRAME = /^(?:(?: {4,}|\t+)at .*\n?|[ |]* {2}File ".*\n?(?:[ |]* {4}.*\n?)*)/gm;

/** `before` is the text that came just before, in which a frame may have begun. */
export function withoutStacks(text: string, before = ""): string {
  const whole = before + text;
  let kept = "";
  let from = before.length;
  for (const { 0: frame, index } of whole.matchAll(FRAME)) {
    kept += whole.slice(from, Math.max(from, index));
    from = Math.max(from, index + frame.length);
  }
  return kept + whole.slice(from);
}
