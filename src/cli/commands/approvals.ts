import type { Command } from "commander";
import { parseJson } from "../inputs.js";
import { listCommand } from "../lists.js";
import { brief, instant, report, taskName } from "../output.js";
import { getTask } from "../task-names.js";
import { taskCommand } from "./tasks.js";

export function register(program: Command): void {
  const approvals = program.command("approvals").description("answer the tasks that wait for a person");

  listCommand(
    approvals,
    {
      description: "list the approvals that wait for an answer",
      empty: "Nothing waits for an answer.",
      fetch: (client, { dag }: { dag?: string }) => client.approvals.list({ dagId: dag }),
    },
    {
      run: ({ runId }) => runId,
      task: taskName,
      dag: ({ run }) => run.dagId,
      expires: ({ approval }) => instant(approval?.expiresAt),
      prompt: ({ approval }) => brief(approval?.prompt),
    },
  ).option("--dag <dag>", "only this DAG's");

  taskCommand<{ answer?: string }>(approvals, "answer", "answer an approval", async (client, flags, task) => {
    const answer = flags.answer === undefined ? undefined : parseJson(flags.answer, "--answer");
    await getTask(client, task);
    report(flags, await client.approvals.answer(task, answer), `Answered ${task.taskId}.`);
  }).option("--answer <json>", "the answer, if the approval asks for one");
}
