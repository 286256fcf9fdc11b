import { execFileSync } from "node:child_process";
import { tmpdir } from "node:os";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hostile, render } from "./support.js";

const V = "{{ params.v }}";
const bash = (script: string) =>
  execFileSync("bash", ["--norc", "-c", script], { encoding: "utf8", cwd: tmpdir(), stdio: "pipe" });
const shell = (template: string, v: unknown) => render(template, { v }, "shell");

/** Each prints the value between angle brackets. */
const PLACES = {
  bare: `printf '<%s>' ${V}`,
  "part of a word": `printf %s \\<${V}\\>`,
  "single quotes": `printf %s '<${V}>'`,
  "double quotes": `printf %s "<${V}>"`,
  "ANSI quotes": `printf %s $'\\x3c${V}\\x3e'`,
  "after a variable": `a='<'; printf %s "$a${V}>"`,
  "after a bare variable": `a='<'; printf %s $a${V}'>'`,
  assignment: `a=${V}; printf '<%s>' "$a"`,
  export: `export a=${V} b="x ${V}"; printf '<%s>' "$a"`,
  array: `a=(x ${V}); printf '<%s>' "\${a[1]}"`,
  substitution: `printf %s "$(printf '<%s>' ${V})"`,
  "quotes in a substitution": `printf %s "$(printf %s "$(printf %s '<${V}>')")"`,
  "after a substitution": `printf %s "$( (true) )<${V}>"`,
  "after arithmetic": `: $((1 << 2)) \${a%x} $#; printf '<%s>' ${V}`,
  "after a comment": `# it's ${V}\nprintf '<%s>' ${V} # "${V}`,
  "after a hash in a word": `: a#'\n'; printf '<%s>' ${V}`,
  "after a here-document": `: <<'END'\nit's "\nEND\nprintf '<%s>' ${V}`,
  "here-document": `cat <<END\n<${V}>\nEND`,
  "quoted here-document": `cat <<'END'\n<${V}>\nEND`,
  "here-string": `cat <<< "<${V}>"`,
  "a case": `case ${V} in ${V}) printf '<%s>' ${V};; esac`,
  "a test": `[[ ${V} == ${V} ]] && printf '<%s>' ${V}`,
  "an argument of a script": `bash -c 'printf "<%s>" "$1"' _ ${V}`,
  "set and concatenation": `{% set word = "'<" ~ params.v ~ ">'" %}printf %s {{ word }}`,
  "a macro": `{% macro show(x) %} printf %s "<{{ x }}>" {% endmacro %}{{ show(params.v) | trim }}`,
  "an indented macro": `{% macro show(x) %}:\nprintf '<%s>' {{ x }}\n:{% endmacro %}{{ show(params.v) | indent(0) }}`,
  "a loop and a join": `{% for x in [params.v] %}printf %s '{{ ['<', x, '>'] | join("' '") }}'{% endfor %}`,
  format: `{{ "printf '<%%s>' '%s'" | format(params.v) }}`,
};

test.each(Object.entries(PLACES))("hostile strings come back from bash unchanged: %s", async (name, template) => {
  const values = ["", ...fc.sample(hostile, { seed: 5, numRuns: name.includes("substitution") ? 40 : 80 })];
  const commands = await Promise.all(values.map((v) => shell(template, v)));
  const printed = bash(commands.map((command) => `${command}\nprintf '\\0'\n`).join("")).split("\0");
  expect(printed.slice(0, -1).map((text) => text.replace(/\n$/, ""))).toEqual(values.map((v) => `<${v}>`));
});

test.each([
  [`echo $((${V} + 1))`, /arithmetic/],
  [`((${V} > 1))`, /arithmetic/],
  [`echo $[${V}]`, /arithmetic/],
  [`a[${V}]=1`, /array index/],
  [`echo \${a:${V}}`, /offset/],
  [`echo "\${a:-${V}}"`, /parameter expansion/],
  [`[[ '${V}' -eq 1 ]]`, /compares numbers/],
  [`echo \`echo ${V}\``, /backticks/],
  [`eval "echo ${V}"`, /eval/],
  [`eval "$(echo ${V})"`, /eval/],
  [`bash -c "$(echo ${V})"`, /another shell/],
  [`bash -c "${"echo 'a b'; ".repeat(300)} echo ${V}"`, /another shell/],
  [`if true; then let a=${V}; fi`, /let/],
  [`declare -i a=${V}`, /integer/],
  [`read ${V}`, /variable's name/],
  [`printf -v ${V} x`, /variable's name/],
  [`bash -c "echo ${V}"`, /another shell/],
  [`sudo /bin/sh -ec 'echo "${V}"'`, /another shell/],
  [`ssh host echo ${V}`, /ssh/],
  [`echo "echo ${V}" | sh`, /another shell/],
  [`bash <<END\necho ${V}\nEND`, /another shell/],
  [`echo x >&${V}`, /file descriptor/],
  [`echo "$(case a in a) echo ${V};; esac)"`, /case statement/],
])("refuses a hostile value, and takes a number, in %s", async (template, message) => {
  await expect(shell(template, "a[$(echo x)]")).rejects.toThrow(message);
  await expect(shell(template, 12)).resolves.toContain("12");
});

test.each([
  [`echo \\${V}`, "a", /right after \\/],
  [`echo "$${V}"`, "a", /right after \$/],
  [`cat <<${V}\nx`, "a", /delimiter/],
  [`cat <<END\n${V}\nEND`, "a\nEND\nb", /line that reads END/],
  [`cat <<'END'\nE${V}\nEND`, "ND", /line that reads END/],
  [`cat <<-END\n\t${V}\n\tEND`, "a\n\tb", /leading tabs/],
  [`echo ${V}`, "a\0b", /NUL/],
])("refuses %j with %j", async (template, value, message) => {
  await expect(shell(template, value)).rejects.toThrow(message);
});

test("ordinary commands read as they were written", async () => {
  const template = `for i in {1..${V}}; do run --day {{ ds }} "at {{ ts }}" {{ '--a --b' if true }} {{ '-x' if false }}; done`;
  expect(await shell(template, 3)).toBe(
    'for i in {1..3}; do run --day 2024-02-28 "at 2024-02-28T06:05:09+00:00" --a --b ; done',
  );
});

test("tojson keeps a value whole in JSON for a command", async () => {
  const v = `it's "a" \\ $b`;
  expect(JSON.parse(bash(await shell(`printf %s '{"name": {{ params.v | tojson }}}'`, v)))).toEqual({ name: v });
});

test("only the safe filter lets a value be code", async () => {
  expect(bash(await shell("{{ params.v | safe }}", "echo a; echo b"))).toBe("a\nb\n");
  expect(bash(await shell("echo {{ params.v | tojson }} {{ params.v | e }}", "$a; b"))).toBe('"$a; b" $a; b\n');
});
