import { relative } from "node:path";
import type { Command } from "commander";
import type { Client, DeployResult } from "../../../sdk/client/index.js";
import { DagwireError } from "../../../sdk/contract/errors.js";
import { DEFAULT_DEPLOY } from "../../../sdk/contract/frames.js";
import type { LoadedFolder } from "../../runner/index.js";
import { apiCommand } from "../connect.js";
import { errorsText, refuseFile } from "../folder.js";
import { count, report, sections, table } from "../output.js";

function refuseUnlessWhole({ definitions, importErrors, changing }: LoadedFolder, folder: string): void {
  const refuse = (problem: string): never => {
    throw new DagwireError("INVALID_DAG", `Nothing was deployed. ${problem}`);
  };
  if (importErrors.length > 0)
    refuse(`${count(importErrors.length, "file")} failed to load:\n\n${errorsText(importErrors)}`);
  if (changing[0]) refuse(`${relative(folder, changing[0])}, or a file that it uses, changed while it was loading.`);
  if (definitions.length === 0) refuse(`No file in ${folder} exports a DAG.`);
}

async function publish(client: Client, name: string, loaded: LoadedFolder): Promise<DeployResult> {
  const input = { name, definitions: loaded.definitions, blank: loaded.held };
  const put = async (text: string, sealed: boolean): Promise<string> =>
    (await client.deploys.upload([{ text, sealed }]))[0] as string;
  const codes = {};
  for (;;) {
    const result = await client.deploys.publish({ ...input, codes });
    if (result.lacking.length === 0) return result;
    Object.assign(codes, await loaded.upload(result.lacking, put));
  }
}

export function register(program: Command): void {
  apiCommand<{ name: string }>(
    program,
    "deploy <folder>",
    "publish a dags folder in one step, to workers that need no copy of it",
    async (client, flags, folder) => {
      refuseFile(folder);
      const { withFolder } = await import("../../runner/index.js");
      await withFolder(folder, async (loaded) => {
        refuseUnlessWhole(loaded, folder);
        const { changes } = await publish(client, flags.name, loaded);
        const dags = loaded.definitions.length;
        report(flags, { deploy: flags.name, dags, changes }, () =>
          sections(
            changes.length > 0 &&
              table(changes, {
                dag: ({ dagId }) => dagId,
                change: ({ change, pinned }) =>
                  change.toLowerCase() + (pinned ? ", but pinned to another version" : ""),
                version: ({ version }) => version,
              }),
            `The deploy "${flags.name}" has ${count(dags, "DAG")}.${changes.length > 0 ? "" : " Nothing has changed."}`,
          ),
        );
      });
    },
  ).option("--name <name>", "the deploy that the folder replaces", DEFAULT_DEPLOY);
}
