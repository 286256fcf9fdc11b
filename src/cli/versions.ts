// The `dags` commands that concern versions and their code.
import type { Command } from "commander";
import type { VersionDiff } from "../../sdk/client/index.js";
import { DagwireError } from "../../sdk/contract/errors.js";
import { apiCommand } from "./connect.js";
import { wholeNumber } from "./inputs.js";
import { listCommand } from "./lists.js";
import { brief, fields, instant, report, sections, table } from "./output.js";

function diffText(diff: VersionDiff): string {
  const arrows = (edges: VersionDiff["edgesAdded"]): string[] => edges.map(({ from, to }) => `${from} -> ${to}`);
  const shown = (value: unknown): string => (value === null ? "" : brief(JSON.stringify(value)));
  const text = sections(
    fields({
      "Tasks added": diff.tasksAdded,
      "Tasks removed": diff.tasksRemoved,
      "Edges added": arrows(diff.edgesAdded),
      "Edges removed": arrows(diff.edgesRemoved),
    }),
    diff.options.length > 0 &&
      table(diff.options, {
        task: ({ taskId }) => taskId ?? "(the DAG)",
        option: ({ name }) => name,
        before: ({ before }) => shown(before),
        after: ({ after }) => shown(after),
      }),
    ...diff.files.map(({ path, change, patch, hiddenReason }) =>
      patch === null ? `${path}: ${change.toLowerCase()}. ${hiddenReason}` : patch.trimEnd(),
    ),
    !diff.codeCompared && "Their files cannot be compared, since the code of one of them is not stored.",
  );
  return text || "Their graphs, options and files are the same.";
}

export function versionCommands(dags: Command): void {
  listCommand(
    dags,
    {
      usage: "versions <dag>",
      description: "list a DAG's versions",
      empty: "No versions.",
      history: true,
      fetch: async (client, { limit, all }: { limit: number; all?: boolean }, id) => {
        const [versions, dag] = await Promise.all([
          client.dags.versions(id).toArray(all ? Infinity : limit + 1),
          client.dags.get(id),
        ]);
        const status = dag?.pinned ? "pinned" : "current";
        return versions.map((one) => ({ ...one, status: one.number === dag?.version.number ? status : null }));
      },
    },
    {
      version: ({ number }) => number,
      status: ({ status }) => status,
      created: ({ createdAt }) => instant(createdAt),
      "last made current": ({ currentAt }) => instant(currentAt),
      "commit or build": ({ commit, build }) => commit?.replace(/(?<=^\w{12})\w+/, "") ?? build,
    },
  );

  apiCommand<{ version?: number }, [string, string | undefined]>(
    dags,
    "source <dag> [file]",
    "list the files that a DAG uses, or print one",
    async (client, flags, id, path) => {
      const files = await client.dags.source(id, { version: flags.version });
      if (files.length === 0) throw new DagwireError("NOT_FOUND", `The code of this version of ${id} is not stored.`);
      if (path === undefined) {
        const listing = table(files, { file: (file) => file.path, kind: ({ kind }) => kind.toLowerCase() });
        return report(flags, files, listing);
      }
      const file = files.find((one) => one.path === path);
      if (!file)
        throw new DagwireError("NOT_FOUND", `It uses no ${path}. \`dagwire dags source ${id}\` lists its files.`);
      if (file.text === null) throw new DagwireError("FORBIDDEN", `${path} is hidden. ${file.hiddenReason}`);
      report(flags, file, file.text.replace(/\n$/, ""));
    },
  ).option("--version <number>", "the version (default: the current one)", wholeNumber);

  apiCommand<{ from?: number; to?: number }>(
    dags,
    "diff <dag>",
    "compare two versions: graph, options and files",
    async (client, flags, id) => {
      const diff = await client.dags.diff(id, { from: flags.from, to: flags.to });
      report(flags, diff, () => diffText(diff));
    },
  )
    .option("--from <number>", "the version to compare with (default: the one before --to)", wholeNumber)
    .option("--to <number>", "the version to show (default: the current one)", wholeNumber);

  apiCommand<object, [string, number]>(
    dags,
    "pin <dag>",
    "keep a DAG at one of its versions, whatever is deployed",
    async (client, flags, id, version) => {
      const text = `Pinned ${id} to version ${version}. \`dagwire dags unpin ${id}\` lifts the pin.`;
      report(flags, await client.dags.pin(id, version), text);
    },
  ).argument("<version>", "the version's number", wholeNumber);

  apiCommand(dags, "unpin <dag>", "make a pinned DAG's latest version current", async (client, flags, id) => {
    report(flags, await client.dags.unpin(id), `${id} is at its latest version.`);
  });
}
