// npm run simulate -- [--seeds 10000] [--from 1] [--sabotage NAME], or --seed N to replay one.
import { parseArgs } from "node:util";
import { simulate } from "./simulate.js";

const text = { type: "string" } as const;
const { values } = parseArgs({ options: { seeds: text, from: text, seed: text, sabotage: text } });
const first = Number(values.seed ?? values.from ?? 1);
const count = values.seed ? 1 : Number(values.seeds ?? 10_000);

let failed = 0;
for (let seed = first; seed < first + count; seed++) {
  const { broken, trace } = await simulate(seed, { sabotage: values.sabotage as never });
  if (values.seed) console.log(trace.join("\n"));
  if (broken.length === 0) continue;
  failed++;
  console.log(`seed ${seed}: ${broken.join("; ")}`);
}
console.log(`${count - failed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
