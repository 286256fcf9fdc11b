// npm run chaos -- [--runs 10000] [--faults 200] [--seed 1] [--only sqlite|postgresql] [--minutes 30]
// Each database in turn gets that many runs and faults. The seed repeats the faults, but not their timing.
import { parseArgs } from "node:util";
import type { Dialect } from "../support/databases.js";
import { runTrial } from "./trial.js";

const text = { type: "string" } as const;
const { values } = parseArgs({ options: { runs: text, faults: text, seed: text, only: text, minutes: text } });
const { runs = 10_000, faults = 200, seed = 1, minutes = 30, only } = values;
const sizes = { runs: Number(runs), faults: Number(faults), seed: Number(seed), minutes: Number(minutes) };
const dialects = (["postgresql", "sqlite"] as Dialect[]).filter((dialect) => (only ?? dialect) === dialect);
if (dialects.length === 0 || ![runs, faults, seed, minutes].every((value) => /^[1-9]\d*$/.test(String(value)))) {
  console.error("--runs, --faults, --seed and --minutes take a whole number above 0, and --only sqlite or postgresql.");
  process.exit(2);
}

const stopping = new AbortController();
for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => stopping.abort(new Error("Interrupted.")));

// Side by side, the two installations' deploys and restarts would leave two cores no time for their runs.
let passed = true;
for (const dialect of dialects) {
  const say = (line: string) => console.log(`${Math.round(process.uptime())}s ${dialect}: ${line}`);
  const trial = runTrial({ dialect, ...sizes, signal: stopping.signal, say });
  if (!(await trial.catch((error) => say(`ERROR ${error.stack}`)))) passed = false;
}
console.log(passed ? "Passed." : "FAILED.");
process.exitCode = passed ? 0 : 1;
