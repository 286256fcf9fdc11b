import * as v from "valibot";
import { LIMITS } from "../../../sdk/contract/index.js";
import { namesFile } from "../../../sdk/operators/spec.js";
import type { SqlSyntax } from "../../sql/lexer.js";
import { executor, type OperatorTask } from "../executor.js";
import { asUsersOwn } from "../expected-failures.js";
import { type RunOptions, sqlHook } from "../hooks/sql/hook.js";
import { rowObjects, type SqlResult } from "../hooks/sql/result.js";
import type { SqlParameters } from "../hooks/sql/session.js";
import { readTemplateFile, renderArgument } from "../render.js";

const MAX_LOGGED_STATEMENT = 20_000;
const PYTHON_PLACEHOLDER = /%s\b|%\(\w+\)s/;

export const sourceArgs = {
  sql: v.union([v.string(), v.array(v.string())]),
  connection: v.string(),
  parameters: v.optional(v.union([v.array(v.unknown()), v.record(v.string(), v.unknown())])),
};

type Source = v.InferOutput<v.ObjectSchema<typeof sourceArgs, undefined>>;

/** Python's drivers read `%%` as `%`. That is undone before rendering, so that interpolated values keep theirs. */
async function templateOf(text: string, args: Source, task: OperatorTask): Promise<string> {
  if (!args.parameters) return text;
  const source = namesFile(text, ".sql") ? await readTemplateFile(task, text) : text;
  return PYTHON_PLACEHOLDER.test(source) && source.includes("%%") ? source.replaceAll("%%", "%") : text;
}

async function renderScripts(args: Source, task: OperatorTask, syntax: SqlSyntax): Promise<string | string[]> {
  const { dialect, ...mode } = syntax;
  const quoting = { sql: dialect, ...mode, modeChanged: false };
  if (typeof args.sql === "string") return task.render("sql", await templateOf(args.sql, args, task), quoting, ".sql");
  const { SETS_MODE } = await import("../../templates/quoting/sql.js");
  const scripts: string[] = [];
  for (const [index, text] of args.sql.entries()) {
    const template = await templateOf(text, args, task);
    const script = (await renderArgument(task, `sql.${index}`, template, quoting, ".sql").catch(asUsersOwn)) as string;
    quoting.modeChanged ||= SETS_MODE.test(script);
    scripts.push(script);
  }
  return task.report("sql", scripts);
}

/** Renders an operator's SQL for the dialect of its connection, and runs it. */
export async function runSource(args: Source, task: OperatorTask, options: RunOptions): Promise<SqlResult> {
  const { context } = task;
  const database = await sqlHook(context, args.connection);
  const scripts = await renderScripts(args, task, database.syntax);
  const parameters = (await task.render("parameters", args.parameters, "data")) as SqlParameters | undefined;
  task.beforeActing?.();
  const run = (): Promise<SqlResult> =>
    database.run(scripts, {
      ...options,
      parameters,
      // A result that is too large to store must be refused before the commit.
      maxSize: LIMITS.xcomSize,
      // A statement is never cut short here: half of a secret would not be masked.
      onStatement: (text) =>
        context.log(
          `Running: ${text.length > MAX_LOGGED_STATEMENT ? `a statement of ${text.length} characters` : text}`,
        ),
    });
  // There is no later call to end a script's BEGIN, so that joins the task's transaction.
  const result = await (options.autocommit || !database.hasTransactions ? run() : database.transaction(run));
  const returned = result.columns.length > 0 && `Rows returned: ${result.rows.length}`;
  context.log(returned || (result.changed === undefined ? "Done." : `Rows changed: ${result.changed}`));
  return result;
}

const Args = v.strictObject({
  ...sourceArgs,
  autocommit: v.optional(v.boolean()),
  splitStatements: v.optional(v.boolean()),
  rows: v.optional(v.picklist(["objects", "arrays", "none"])),
  maxRows: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
});

export const sql = executor(Args, async (args, task) => {
  const { autocommit, splitStatements, maxRows, rows } = args;
  const result = await runSource(args, task, {
    autocommit,
    splitStatements,
    maxRows,
    keepRows: rows === "none" ? 0 : undefined,
  });
  return rows === "arrays" ? result.rows : rowObjects(result);
});
