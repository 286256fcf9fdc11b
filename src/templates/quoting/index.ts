import type { Quoting } from "../../../sdk/contract/quoting.js";
import { checkLength, fail } from "../errors.js";
import type { Text } from "../text.js";
import { Draft } from "./draft.js";
import { quoteShell } from "./shell.js";
import { quoteSql } from "./sql.js";
import { quoteHeader, quoteHtml, quoteJson, quoteSlack, quoteUrl } from "./web.js";

const QUOTERS = {
  shell: quoteShell,
  url: quoteUrl,
  header: quoteHeader,
  html: quoteHtml,
  json: quoteJson,
  slack: quoteSlack,
};

/** Finishes a template's output, with each value written so that it stays text where it stands. */
export function quote(output: Text, quoting: Quoting): string {
  if (quoting === "text" || quoting === "data" || output.authored) return output.toString();
  const draft = new Draft(output);
  if (typeof quoting === "string") QUOTERS[quoting](draft);
  else quoteSql(draft, quoting.sql, quoting.backslashEscapes, quoting.ansiQuotes, quoting.modeChanged);
  const text = draft.text();
  if (text.includes("\0")) fail("a value holds a NUL character, which cannot be written here");
  checkLength(text.length);
  return text;
}
