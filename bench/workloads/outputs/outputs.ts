import { setTimeout } from "node:timers/promises";
import { dag } from "dagwire";

/** Emits `size` values, each with the time at which it left: without pause, or `perTick` every 10 ms. */
export const emitting = dag("emitting", {}, (d) =>
  d.task("talk", {
    async run(_, { params, emit }) {
      for (let index = 1; index <= Number(params.size); index++) {
        emit({ index, token: "word", at: Date.now() });
        if (params.perTick && index % Number(params.perTick) === 0) await setTimeout(10);
      }
    },
  }),
);
