import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "../support/sizes.js";

/** A dags folder with one DAG of `size` tasks and as many modules, all of which differ between editions. */
export function writeFolder(folder: string, dagId: string, size: number, edition: number): void {
  mkdirSync(join(folder, "steps"), { recursive: true });
  const items = range(size);
  for (const item of items) {
    const lines = range(30).map((line) => `export const column${line} = ${line === 15 ? edition : item};\n`);
    writeFileSync(join(folder, `steps/${item}.ts`), lines.join(""));
  }
  const source = `import { dag } from "dagwire";
import { bash } from "dagwire/operators";
${items.map((item) => `import { column15 as step${item} } from "./steps/${item}.js";`).join("\n")}
export default dag("${dagId}", {}, (d) => {
  const after = d.approval("ask");
  ${items.map((item) => `d.task("step_${item}", { after, retries: step${item}, run: () => "done_${item}" });`).join("\n  ")}
  d.task("say", { after, run: bash("echo {% for row in range(${size}) %}row_{{ row }} {% endfor %}") });
});`;
  writeFileSync(join(folder, "dag.ts"), source);
}
