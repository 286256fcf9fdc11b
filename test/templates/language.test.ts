import { readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { render } from "./support.js";

const observed = JSON.parse(readFileSync(new URL("jinja-cases.json", import.meta.url), "utf8"));

const cases: { template: string; expect?: string; wrong?: string }[] = observed.cases;

test.each(cases.filter(({ wrong }) => !wrong))("agrees with Jinja on $template", async (item) => {
  expect(await render(item.template, observed.params)).toBe(item.expect);
});

test.each(cases.filter(({ wrong }) => wrong))("calls $template wrong, as Jinja does, not unsupported", async (item) => {
  const { message } = await render(item.template, observed.params).catch((error) => error);
  expect(message).toContain(item.wrong);
  expect(message).not.toContain("supported");
});

test("striptags knows every entity that Python does", async () => {
  expect(await render("{{ '&alpha;&NotEqualTilde;&notit;&#x80;&#1;&nope;' | striptags }}")).toBe("α≂̸¬it;€&nope;");
});

test.each([
  "{% extends 'a' %}",
  "{% import 'a' as a %}",
  "{{ 'a' | urlize }}",
  "{{ 1e3 }}",
  "{{ 1_000 }}",
  "{{ () }}",
  "{{ 1, 2 }}",
  "{% for a in 1, 2 %}{% endfor %}",
  "{% print 1 %}",
  "{% if true: %}{% endif %}",
  "{% set é = 1 %}",
  "{% for a in [] recursive %}{% endfor %}",
  "{% macro f() %}{{ varargs | length }}{% endmacro %}{{ f() }}",
  "{% macro f() %}{{ kwargs | length }}{% endmacro %}{{ f(a=1) }}",
  "{{ params.keys() | pprint }}",
  "{{ range(3) }}",
  "{{ params.keys() }}",
  "{{ [1] | map('string') }}",
  "{{ data_interval_end - logical_date }}",
  "{{ logical_date.in_tz('Europe/Paris').strftime('%Z') }}",
  "{{ 12345678901234567891 }}",
  "{{ inlet_events is defined }}",
  "{{ ti.queued_dttm | default('') }}",
  "{{ ti.xcom_pull('a', dag_id='other') }}",
  "{{ ti.xcom_pull('a', include_prior_dates=true) }}",
])("refuses %s, which it could not render as Airflow does", async (template) => {
  await expect(render(template)).rejects.toThrow(/is not supported/);
});

test.each([
  [`echo {{ ds }}\necho \${#list[@]}`, "at the {# on line 2"],
  ["{% raw %}{{ .A }}{% endraw %}\n\ndocker inspect -f '{{.State}}'", "at the {{ on line 3"],
])("a syntax error in %j names its line", async (template, place) => {
  await expect(render(template)).rejects.toThrow(place);
});

test.each(["{% if %}", "{% if true %}a", "{{ a b }}", "{{ 'é, 1e3' | }}", "{{ f() && b }}", "{% nope %}"])(
  "calls the syntax of %s wrong",
  (template) => expect(render(template)).rejects.toThrow("the syntax is wrong"),
);

test("a value is never rendered again", async () => {
  const v = "{{ 7 * 7 }}{% if %}";
  expect(await render("{% set a %}{{ params.v }}{% endset %}{{ a }}", { v })).toBe(v);
});

test("includes files that the author names, and no others", async () => {
  expect(await render("{% include 'a.sql' %}", { v: 1 })).toBe("<a.sql 1>");
  await expect(render("{% include params.v %}", { v: "a.sql" })).rejects.toThrow(/written in the template/);
});

test("native keeps a value's type only where the argument may be any JSON", async () => {
  const v = { ids: [1, 2.5, null] };
  expect(await render("{{ params.v | native }}", { v }, "data")).toEqual(v);
  expect(await render("{{ params.v | native }}", { v: "a b" }, "shell")).toBe("'a b'");
});

test("native gives dates as ISO 8601 text", async () => {
  const dates = "[macros.datetime(2024, 2, 28, 1), {'day': macros.datetime(2024, 2, 28).date()}]";
  expect(await render(`{{ ${dates} | native }}`, {}, "data")).toEqual(["2024-02-28T01:00:00", { day: "2024-02-28" }]);
  expect(await render("{{ logical_date | native }}", {}, "data")).toBe(await render("{{ ts }}"));
});

test("no name or member leads to JavaScript", async () => {
  const subjects = [
    "params",
    "params.v",
    "'a'",
    "[]",
    "range",
    "dag",
    "logical_date",
    "ti",
    "ti.xcom_pull",
    "namespace()",
    "1",
  ];
  for (const name of ["constructor", "__proto__", "prototype", "toString", "call", "members", "__class__"]) {
    for (const subject of subjects)
      expect(await render(`{{ (${subject}).${name} is defined }}`, { v: "x" })).toBe("False");
    await expect(render(`{{ ${name} }}`)).rejects.toThrow(/not defined/);
    await expect(render(`{{ 1 | ${name} }}`)).rejects.toThrow(/no filter/);
    await expect(render(`{{ 1 is ${name} }}`)).rejects.toThrow(/no test/);
  }
  await expect(render("{{ process }}")).rejects.toThrow(/not defined/);
});

describe("limits", () => {
  test.each([
    ["{{ range(100001) | length }}", /range may hold/],
    ["{{ 'ab' * 10 ** 9 }}", /grew past the limit/],
    ["{{ 'a'.zfill(10 ** 9) }}", /grew past the limit/],
    ["{{ 9 ** (9 ** 9) }}", /digits/],
    ["{% for n in range(100) %}{{ 'a' * 10 ** 6 }}{% endfor %}", /grew past the limit/],
    ["{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", /nest deeper/],
    [`{{ ${"(".repeat(200)}1${")".repeat(200)} }}`, /nested too deeply/],
  ])("stop %s", async (template, message) => {
    await expect(render(template)).rejects.toMatchObject({
      code: "LIMIT_EXCEEDED",
      message: expect.stringMatching(message),
    });
  });

  test("stop a template that runs too long", async () => {
    let now = 0;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => now++);
    const endless = render("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}");
    await expect(endless.finally(() => clock.mockRestore())).rejects.toThrow(/longer than 5 seconds/);
  });
});
