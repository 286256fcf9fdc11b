import { unsupported } from "../errors.js";
import { own } from "../python/values.js";

/** From U+00A0 on. */
const LATIN_1 = `
  nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3
  acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml
  Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde
  Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig
  ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide
  oslash ugrave uacute ucirc uuml yacute thorn yuml`;

/** HTML reads these even without a semicolon, and at the start of a longer word. */
const LENIENT: Record<string, string> = {
  ...Object.fromEntries(
    LATIN_1.trim()
      .split(/\s+/)
      .map((name, at) => [name, String.fromCharCode(0xa0 + at)]),
  ),
  ...{ amp: "&", lt: "<", gt: ">", quot: '"', AMP: "&", LT: "<", GT: ">", QUOT: '"', COPY: "©", REG: "®" },
};
const STRICT: Record<string, string> = {
  ...{ apos: "'", lsquo: "‘", rsquo: "’", ldquo: "“", rdquo: "”" },
  ...{ ndash: "–", mdash: "—", hellip: "…", bull: "•", euro: "€", trade: "™" },
};

function decodeNumber(entity: string): string {
  const code = Number(entity.replace(/^&#|;$/g, "").replace(/^x/i, "0x"));
  const char = code <= 0x10ffff ? String.fromCodePoint(code) : "\0";
  // HTML drops or replaces these, each in a way of its own.
  const special = /(?![\t\n\r])[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/u.test(char);
  return special ? unsupported(`the entity ${entity} in striptags`) : char;
}

function decodeName(entity: string): string {
  if (entity.endsWith(";")) {
    const name = entity.slice(1, -1);
    return own(LENIENT, name) ?? own(STRICT, name) ?? unsupported(`the entity ${entity} in striptags`);
  }
  for (let end = entity.length; end > 2; end--) {
    const char = own(LENIENT, entity.slice(1, end));
    if (char) return char + entity.slice(end);
  }
  return entity;
}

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
    .replace(/&(?:#\d+|#x[\da-f]+|[a-z][a-z\d]{1,31});?/gi, (entity) =>
      entity[1] === "#" ? decodeNumber(entity) : decodeName(entity),
    );
}
