import type { Quoting } from "dagwire/operators";
import fc from "fast-check";
import Database from "libsql";
import { describe, expect, test } from "vitest";
import { tokensOf } from "#src/sql/lexer.js";
import { hostile, render } from "./support.js";

/** `@` stands for the value. */
const quoted = (quoting: Quoting, template: string, v: unknown) =>
  render(template.replaceAll("@", "{{ params.v }}"), { v }, quoting);
const forAll = (check: (value: string) => Promise<void>) =>
  fc.assert(fc.asyncProperty(hostile, check), { seed: 5, numRuns: 200 });
const pg = { sql: "postgresql" } as const;

describe("SQL", () => {
  test("hostile strings come back from SQLite unchanged", async () => {
    const database = new Database(":memory:");
    await forAll(async (v) => {
      const sql = await quoted({ sql: "sqlite" }, `SELECT /* it's @ */ '@' AS "a'@" -- @ '\n, '<@>' AS [b']`, v);
      expect(database.prepare(sql).all()).toEqual([{ [`a'${v}`]: v, "b'": `<${v}>` }]);
    });
    database.close();
  });

  test("in any dialect and place, a value is refused or leaves every quotation and comment where it was", async () => {
    const dialects = fc.constantFrom("postgresql", "mysql", "sqlite", "mssql", "trino", "hive", "jdbc");
    const closed = ["'@'", '"@"', "`@`", "[@]", "E'@'", "$$@$$", "AS $$ '@' $$", "$a$ @ $a$", "/* @ */", "-- @\n"];
    const loose = fc.constantFrom(..."@@ ;'\"$#\\\r\n-", "/*", "*/", "--");
    const pieces = fc.array(fc.oneof(fc.constantFrom(...closed), loose), { minLength: 1, maxLength: 3 });
    const closers = fc.constantFrom("$$; --", "*/;", "$a$;", "';", "];", "-1", "a", "");
    const values = fc.oneof(hostile, { arbitrary: closers, weight: 3 });
    let accepted = 0;
    await fc.assert(
      fc.asyncProperty(dialects, pieces, values, async (sql, parts, v) => {
        const syntax = { dialect: sql, backslashEscapes: sql === "mysql" || sql === "hive" };
        const outline = (text: string) =>
          [...tokensOf(text, syntax)].flatMap(({ kind, text }) =>
            text === ";" || /quoted|comment/.test(kind) ? kind : [],
          );
        const template = `${parts.join("")} ;`;
        const rendered = await quoted({ sql }, template, v).catch((error) => {
          expect(error.message).toContain("cannot be kept as text");
        });
        if (rendered === undefined) return;
        accepted++;
        expect(outline(rendered)).toEqual(outline(await render(template.replaceAll("@", "x"))));
      }),
      { seed: 5, numRuns: 6_000 },
    );
    expect(accepted).toBeGreaterThan(1_000);
  });

  test.each<[Quoting, string, unknown, string]>([
    [pg, "FROM @", "sales.orders", "FROM sales.orders"],
    [pg, "FROM t_@", "2024", "FROM t_2024"],
    [pg, "1 -@", -5, "1 - -5"],
    [pg, "a !=@ (@)", -1.5, "a != -1.5 (-1.5)"],
    [pg, "'@' E'@'", "a'\\", "'a''\\' E'a''\\\\'"],
    [pg, "/* /* */ ' */ '@'", "'", "/* /* */ ' */ ''''"],
    [pg, "SELECT $a$@$a$", "it's $$", "SELECT $a$it's $$$a$"],
    [pg, "DO $$ BEGIN PERFORM '@'; END $$", "it's", "DO $$ BEGIN PERFORM 'it''s'; END $$"],
    [pg, "IN ('{{ params.v | join(\"', '\") }}')", ["a'", "b"], "IN ('a''', 'b')"],
    [pg, "IN ({{ params.v | join(', ') }})", [1, -2], "IN (1, -2)"],
    [pg, "a {{ 'DESC, b' if params.v }} {{ params.v | safe }}", "LIMIT 1", "a DESC, b LIMIT 1"],
    [{ ...pg, backslashEscapes: true }, "'@'", "\\'", "'\\\\'''"],
    [{ sql: "mysql" }, "'\\'@' `@` # '\n\"@\"", "\\'`\"", "'\\'\\\\''`\"' `\\'``\"` # '\n\"\\\\'`\"\"\""],
    [{ sql: "mysql" }, "1--'@'", "'", "1--''''"],
    [{ sql: "mysql", backslashEscapes: false }, "'@'", "\\'", "'\\'''"],
    [{ sql: "mssql" }, "[@] N'@'", "]'\\\n", "[]]'\\\n] N']''\\\\\n\n'"],
    [{ sql: "hive" }, "'@'", `'\${a}`, "'\\'\\u0024\\u007ba}'"],
    [{ sql: "trino" }, "'@' \"@\"", "'\"\\", "'''\"\\' \"'\"\"\\\""],
    [{ sql: "jdbc" }, "'@'", "it's", "'it''s'"],
  ])("%j writes %j with %j", async (quoting, template, value, expected) => {
    expect(await quoted(quoting, template, value)).toBe(expected);
  });

  test.each<[Quoting, string, unknown, RegExp]>([
    [pg, "FROM @", "a; DROP TABLE b", /Put it in single quotes/],
    [pg, "day = @", "2024-02-28", /Put it in single quotes/],
    [pg, "-@-", "", /outside quotes/],
    [pg, "@'a'", "E", /touches a quote/],
    [pg, "SELECT $$@$$", "a$", /would close/],
    [pg, "DO $$ PERFORM '@' $$", "$$", /would close/],
    [pg, "EXECUTE 'SELECT ''@'''", "'", /run as SQL/],
    [pg, "E'a'\n'@'", "\\", /continued/],
    [pg, "U&'@'", "\\", /Unicode/],
    [{ sql: "mysql" }, "'\\@'", "'", /after a backslash/],
    [{ sql: "mysql" }, "/*! @ */", "a b", /executable comment/],
    [{ sql: "sqlite" }, "[@]", "]", /this character/],
    [{ sql: "trino" }, "AS $$ return '@' $$", "$$; SELECT 42; --", /dollar-quoted code/],
    [{ sql: "mysql" }, "1--@", -5, /after two dashes/],
    [pg, "$@$ a", "b", /touches a quote/],
    [{ sql: "jdbc" }, "'@'", "\\", /this character/],
    [{ sql: "jdbc" }, "$$ '@'", "'", /differs between databases/],
  ])("%j refuses %j with %j", async (quoting, template, value, message) => {
    await expect(quoted(quoting, template, value)).rejects.toThrow(message);
  });
});

test("a URL's parser gives hostile strings back", async () => {
  await forAll(async (v) => {
    const url = new URL(await quoted("url", "http://localhost/a/x@/b?q=@&r=1", v));
    expect(url.pathname.split("/").map(decodeURIComponent)).toEqual(["", "a", `x${v}`, "b"]);
    expect([...url.searchParams.values()]).toEqual([v, "1"]);
  });
});

test("a JSON parser gives hostile strings back", async () => {
  await forAll(async (v) => {
    const body = await quoted(
      "json",
      '{"a\\"": "@", "b": {{ [params.v] | tojson }}, "c": "{{ params.v | tojson }}"}',
      v,
    );
    const parsed = JSON.parse(body);
    expect([parsed['a"'], parsed.b, JSON.parse(parsed.c)]).toEqual([v, [v], v]);
  });
});

test.each<[Quoting, string, unknown, string]>([
  ["url", "a/{{ params.v | urlencode }}", "b/c d", "a/b/c%20d"],
  [
    "html",
    "<p title='@'>@ {{ params.v | e }}</p>",
    "<'&",
    "<p title='&lt;&#39;&amp;'>&lt;&#39;&amp; &lt;&#39;&amp;</p>",
  ],
  ["html", '<a href="@">', "https://a.test/?b&c", '<a href="https://a.test/?b&amp;c">'],
  ["html", '<a href="https://a.test/?q=@">', 'a&b"', '<a href="https://a.test/?q=a%26b%22">'],
  ["html", "{{ params.v | safe }}<!-- @ -->", "<b>--", "<b>--<!-- &lt;b&gt;&#45;&#45; -->"],
  [
    "slack",
    "*@* <https://a.test/@|@>",
    "<!here>|",
    "*&lt;!here&gt;|* <https://a.test/%3C%21here%3E%7C|&lt;!here&gt;|>",
  ],
  ["header", "Bearer @", "a b", "Bearer a b"],
])("%s writes %j with %j", async (quoting, template, value, expected) => {
  expect(await quoted(quoting, template, value)).toBe(expected);
});

test.each<[Quoting, string, unknown, RegExp]>([
  ["url", "a/@/b", "..", /part of a path/],
  ["url", "a/{{ params.v | urlencode }}", "b/../..", /part of a path/],
  ["url", "https://a.test@/", ".b.test", /host/],
  ["header", "@", "a\r\nb: c", /line break/],
  ["json", '{"a": @}', '1, "b": 2', /tojson/],
  ["html", '<a href="@">', " javascript:x", /scheme/],
  ["html", "<a title=@>", "a onclick=x", /in a tag/],
  ["html", '<a onclick="f(@)">', "x()", /onclick/],
  ["html", "<script>@</script>", "x()", /script/],
  ["slack", "<@|here>", "!channel", /Slack link/],
])("%s refuses %j with %j", async (quoting, template, value, message) => {
  await expect(quoted(quoting, template, value)).rejects.toThrow(message);
});

test("a refusal shows the line and the place, but no value", async () => {
  const rendering = quoted(pg, "SELECT 1\nFROM t WHERE a = '@' AND b = @\nLIMIT 1", "two words");
  await expect(rendering).rejects.toThrow(/in the line: FROM t WHERE a = '\{\{ … \}\}' AND b = \{\{ HERE \}\}\.$/);
});

test("a value that is a whole URL does not become a path", async () => {
  await expect(quoted("url", "@/users", "https://example.com")).rejects.toThrow(/whole URL.*"safe"/);
  expect(await quoted("url", "go?to=@", "https://a")).toBe("go?to=https%3A%2F%2Fa");
});
