import { decodeHTML } from "entities";
import { unsupported } from "../errors.js";

/** Python drops these where an entity names one. */
const DROPPED = /(?![\t\n\f\r\x80-\x9f])[\p{Cc}\p{Noncharacter_Code_Point}]/u;

/** Nothing after the last `closer` can match, and a search there would take quadratic time. */
function remove(text: string, pattern: RegExp, closer: string): string {
  const end = text.lastIndexOf(closer) + closer.length;
  return text.slice(0, end).replace(pattern, "") + text.slice(end);
}

export function stripTags(html: string): string {
  // Taking such a comment out could open another.
  if (/<(!-?)?<!--/.test(html)) unsupported("a comment straight after an unfinished tag in striptags");
  return remove(remove(html, /<!(?=--).*?-->/gs, "-->"), /<[^>]*>/g, ">")
    .replace(/\p{White_Space}+/gu, " ")
    .replace(/^ | $/g, "")
    .replace(/&#?[a-z\d]+;?/gi, (entity) => decodeHTML(entity).replace(DROPPED, ""));
}
