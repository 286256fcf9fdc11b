import { dag } from "dagwire";
import { serve } from "../server/support.js";

/** A server whose task, in this process, calls a method of its context. `ask` gives what it got, and its log of that. */
export async function serveAsker() {
  let outcome: { value?: unknown; error?: string };
  const asker = dag("asker", {}, (d) => {
    d.task("ask", {
      run: async (_, context) => {
        const [method, ...values] = context.params.call;
        outcome = await context[method](...values).then(
          (value) => ({ value }),
          ({ message }) => ({ error: message }),
        );
        context.log(JSON.stringify(outcome.value));
      },
    });
  });
  const { client } = await serve({ dags: [asker] });
  const ask = async (...call: string[]) => {
    const run = await client.runs.wait(await client.runs.trigger(asker, { params: { call } }));
    return { ...outcome, log: await client.logs.read({ runId: run.id, taskId: "ask" }) };
  };
  return { client, ask };
}
