import { expect, test } from "vitest";
import { dagwire, folderWith } from "../cli/support.js";

const dagWith = (tasks) => `
  import { dag } from "dagwire";
  import { bash, kubernetesPod, python, slack, sql } from "dagwire/operators";
  export default dag("d", { userDefinedFilters: { shout: (text) => text + "!" } }, (d) => { ${tasks} });`;

test("check finds missing files, broken templates and undeclared inputs", async () => {
  const cwd = folderWith({
    "dags/d.ts": dagWith(`
      d.task("template", { run: sql("sql/missing.sql", { connection: "db" }) });
      d.task("script", { run: python({ file: "missing.py", callable: "main" }) });
      d.task("syntax", { run: bash("echo {% if ds %}") });
      d.task("filter", { run: bash("echo {{ ds | shuot(1) }}") });
      d.task("block", { run: bash("{% filter uper %}echo{% endfilter %}") });
      d.task("test", { run: bash("echo {{ ds is not evn }}") });
      d.task("typo", { inputs: { total: 1 }, run: bash("true", { env: { N: "{{ inputs.totl }}" } }) });
      d.task("included", { run: bash("outer.sh"), onFailure: slack({ text: "{{ ds" }) });`),
    "dags/outer.sh": '{% include "inner.sh" %} {% include "gone.sh" %}',
    "dags/inner.sh": "echo {{ inputs['rows'] }}",
  });
  const { code, stdout } = await dagwire(["check", "--json"], { cwd });
  expect(code).toBe(1);
  expect(JSON.parse(stdout).errors.map(({ message }) => message)).toEqual(
    [
      '"template": there is no file sql/missing.sql',
      '"script": there is no file missing.py',
      '"syntax": in the argument command, the syntax is wrong',
      '"filter": in the argument command, there is no filter named "shuot"',
      'there is no filter named "uper"',
      'there is no test named "evn"',
      '"typo": in the argument env.N, it reads inputs.totl',
      '"included": there is no file gone.sh',
      '"included": in inner.sh, it reads inputs.rows',
      "failure alert: in the argument text, the syntax is wrong",
    ].map((part) => expect.stringContaining(part)),
  );
});

test("check passes what would run", async () => {
  const cwd = folderWith({
    "dags/d.ts": dagWith(`
      d.task("mapped", { expand: { n: [1] }, run: bash("echo {{ inputs.n }} {{ inputs.get('m') }} {% raw %}{{ inputs.x{% endraw %}") });
      d.task("optional", { run: bash("echo {% if inputs.a is defined %}{{ inputs.a }}{% endif %} {{ inputs.b | default(1) }}") });
      d.task("filters", { run: bash("echo {{ [ds] | select | map('upper') | join | shout }} {{ '%s' | format(1 is odd) | safe }} {{ ds | native }}") });
      d.task("pod", { run: kubernetesPod({ image: "job", command: ["/in/image.sh"] }) });`),
  });
  expect(await dagwire(["check"], { cwd })).toMatchObject({ code: 0, stdout: expect.stringContaining("0 errors") });
});
