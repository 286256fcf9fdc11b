// The forms in which programs print a secret.

/** A part of a secret, such as one line of a key, must be this long to be told from ordinary text. */
const MIN_PART_LENGTH = 8;

/** The characters of a longer base64 text that the secret alone decides, at each of its three alignments. */
function base64Parts(bytes: Buffer): string[] {
  return [0, 1, 2].flatMap((shift) => {
    const encoded = Buffer.concat([Buffer.alloc(shift), bytes]).toString("base64");
    const part = encoded.slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3));
    return [part, part.replaceAll("+", "-").replaceAll("/", "_")];
  });
}

function unicodeEscape(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Inside the strings of JSON and JavaScript. */
function inCode(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  const ascii = json.replace(/[\u0080-\uffff]/g, unicodeEscape);
  const inspected = json.replaceAll('\\"', '"');
  return [json, ascii, ascii.replace(/[<>&']/g, unicodeEscape), inspected, inspected.replaceAll("'", "\\'")];
}

const PYTHON_ESCAPES: Record<string, string> = { "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r" };
const BASH_ESCAPES: Record<string, string> = {
  ...PYTHON_ESCAPES,
  "'": "\\'",
  "\x07": "\\a",
  "\b": "\\b",
  "\v": "\\v",
  "\f": "\\f",
  "\x1b": "\\E",
};

function pythonEscape(char: string): string {
  const hex = (char.codePointAt(0) ?? 0).toString(16);
  const [letter, width] = hex.length <= 2 ? ["x", 2] : hex.length <= 4 ? ["u", 4] : ["U", 8];
  return PYTHON_ESCAPES[char] ?? `\\${letter}${hex.padStart(width, "0")}`;
}

/** Python's `repr` of a string, its `ascii`, and `repr` of bytes. The text around it decides whether ' is escaped. */
function inPython(secret: string): string[] {
  const ascii = (text: string): string => text.replace(/\\|[^ -~]/gu, pythonEscape);
  const repr = secret.replace(/\\|(?! )[\p{C}\p{Z}]/gu, pythonEscape);
  const forms = [repr, ascii(secret), ascii(Buffer.from(secret).toString("latin1"))];
  return forms.flatMap((form) => [form, form.replaceAll("'", "\\'")]);
}

function onTheWeb(secret: string): string[] {
  const percent = encodeURIComponent(Buffer.from(secret).toString());
  const html = secret.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return [
    percent,
    percent.replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`),
    new URLSearchParams({ "": secret }).toString().slice(1),
    html,
    ...["&quot;", "&#34;"].map((quote) => html.replaceAll('"', quote).replaceAll("'", "&#39;")),
  ];
}

/** In single quotes, as bash and as Python's `shlex` write them, in double quotes and in a here-document. */
function inShell(secret: string): string[] {
  return [
    secret.replaceAll("'", "'\\''"),
    secret.replaceAll("'", `'"'"'`),
    secret.replace(/["$`\\]/g, "\\$&"),
    secret.replace(/[$`\\]/g, "\\$&"),
  ];
}

function bashEscape(char: string): string {
  return BASH_ESCAPES[char] ?? [...Buffer.from(char)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
}

/** As `printf %q` and `set -x` write it: with backslashes, or inside $'…' in the C locale and in a UTF-8 one. */
function inBash(secret: string): string[] {
  const bare = secret.replace(/[ !"$&'()*,;<>?[\\\]^`{|}]/g, "\\$&");
  // What is special only at the start of a word, or of a path in an assignment, depends on the text around it.
  const words = [bare, bare.replace(/(?<=[:=])~/g, "\\~")].flatMap((word) => [word, word.replace(/^[#~]/, "\\$&")]);
  return [
    ...words,
    secret.replace(/['\\]|[^ -~]/gu, bashEscape),
    secret.replace(/['\\\p{Cc}\p{Cn}\p{Zl}\p{Zp}]/gu, bashEscape),
  ];
}

function inSql(secret: string): string[] {
  const hive = secret.replace(/['"\\]/g, "\\$&").replace(/[${;]/g, unicodeEscape);
  const doubled = (text: string): string[] => [text, text.replaceAll("'", "''"), text.replaceAll('"', '""')];
  return [...doubled(secret), ...doubled(secret.replaceAll("\\", "\\\\")), hive];
}

export function spellingsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const parts = [...base64Parts(bytes), bytes.toString("hex"), ...secret.split("\n").map((line) => line.trim())];
  return [
    secret,
    secret.trim(),
    bytes.toString("base64"),
    ...[inCode, inPython, onTheWeb, inShell, inBash, inSql].flatMap((spell) => spell(secret)),
    ...parts.filter((part) => part.length >= MIN_PART_LENGTH),
  ];
}
