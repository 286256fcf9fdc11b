import { randomBytes } from "node:crypto";
import { dag } from "dagwire";
import { range } from "../../support/sizes.js";

export { chain } from "../../dags/jobs.js";

export const HOPS = 20;

const random = (size: number): string => randomBytes(size * 0.75).toString("base64");

// Random text, and other text at each hop, so that neither compression nor sharing makes it small.
export const passing = dag("passing", {}, (d) => {
  let text = d.task("t0", { run: (_, { params }) => random(Number(params.size)) });
  for (const index of range(HOPS).slice(1))
    text = d.task(`t${index}`, { inputs: { text }, run: ({ text }) => random(text.length) });
  return d.task("length", { inputs: { text }, run: ({ text }) => text.length });
});

export const logging = dag("logging", {}, (d) =>
  d.task("talk", {
    run(_, { params }) {
      for (const line of range(Number(params.size)))
        console.log(`Loaded row ${line} of the day's orders into the warehouse`);
      return params.size;
    },
  }),
);
