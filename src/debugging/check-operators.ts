// Mistakes in a DAG's operators that would otherwise show only when their tasks run.
import { existsSync, readFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { type Body, isJsonObject, type Manifest, messageOf, type OperatorSpec } from "../../sdk/contract/index.js";
import { emptyFiles, namedFiles } from "../runner/code/named-files.js";
import type { Expression, Statement } from "../templates/ast.js";
import { requireFilter } from "../templates/filters/index.js";
import { parseTemplate } from "../templates/parse.js";
import { inputNames } from "./inputs.js";

/** These also take arguments that go out as they are. All the strings of the other kinds are templates. */
const TEMPLATED: Record<string, string[]> = {
  kubernetesPod: ["image", "command", "args", "env", "labels", "annotations", "namespace"],
  qubole: ["query", "label", "tags"],
  airflow: [],
};
const DICT_METHODS = new Set(["get", "items", "keys", "values"]);
const TOLERANT_FILTER = /^(d|default|is (not )?(un)?defined)$/;

/** Each string with its place, such as `env.HOME`. */
function stringsIn(value: unknown, place: string): [string, string][] {
  if (typeof value === "string") return [[place, value]];
  return Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, item]) =>
    stringsIn(item, `${place}.${key}`),
  );
}

function templatesOf({ kind, args }: OperatorSpec): [string, string][] {
  const own = kind === "custom" && isJsonObject(args.args) ? args.args : args;
  const names = kind === "custom" ? Object.keys(args.templated ?? {}) : (TEMPLATED[kind] ?? Object.keys(args));
  return names.flatMap((name) => stringsIn(own[name], `the argument ${name}`));
}

function* nodesIn(part: unknown): Iterable<Statement> {
  if (typeof part !== "object" || part === null) return;
  if ("type" in part) yield part as Statement;
  for (const child of part instanceof Map ? part : Object.values(part)) yield* nodesIn(child);
}

/** The name in `inputs.name` or `inputs["name"]`. */
function inputRead(node: Statement | Expression): string | undefined {
  if (node.type !== "MemberExpression" || node.object.type !== "Identifier" || node.object.value !== "inputs") return;
  const { property, computed } = node;
  if (property.type === "StringLiteral") return property.value;
  return property.type === "Identifier" && !computed && !DICT_METHODS.has(property.value) ? property.value : undefined;
}

function filterUsed(node: Statement): string | undefined {
  if (node.type !== "FilterExpression" && node.type !== "FilterStatement") return undefined;
  const filter = node.filter.type === "CallExpression" ? node.filter.callee : node.filter;
  return filter.type === "Identifier" ? filter.value : undefined;
}

function findTemplateProblem(source: string, declared: string[], ownFilters: string[]): string | undefined {
  if (!/\{[{%#]/.test(source)) return undefined;
  let nodes: Statement[];
  try {
    nodes = [...nodesIn(parseTemplate(source))];
    for (const name of nodes.map(filterUsed)) if (name) requireFilter(name, ownFilters);
  } catch (error) {
    return messageOf(error).replace(/\.$/, "");
  }
  // A template that several tasks share may allow for an input's absence.
  const optional = nodes.flatMap((node) =>
    node.type === "FilterExpression" && TOLERANT_FILTER.test(filterUsed(node) ?? "") ? [inputRead(node.operand)] : [],
  );
  const name = nodes.map(inputRead).find((read) => read !== undefined && ![...declared, ...optional].includes(read));
  return name && `it reads inputs.${name}, which is not in the task's inputs or expand`;
}

function findProblems(manifest: Manifest, body: Body | undefined, declared: string[], file: string): string[] {
  if (typeof body !== "object") return [];
  const alone = { ...manifest, alerts: [], tasks: [{ id: "", upstream: [], body }] };
  const paths = namedFiles([alone], file, dirname(file));
  const nameOf = (path: string): string => relative(dirname(file), path);
  const files = paths.filter((path) => existsSync(path) && !path.endsWith(".py"));
  const templates = [...templatesOf(body), ...files.map((path) => [nameOf(path), readFileSync(path, "utf8")] as const)];
  return [
    ...paths
      .filter((path) => !existsSync(path))
      .map((path) => `there is no file ${nameOf(path)} beside the DAG's file`),
    ...emptyFiles([alone], file).map((path) => `the file ${nameOf(path)} is empty`),
    ...templates.flatMap(([place, source]) => {
      const problem = findTemplateProblem(source, declared, manifest.filters ?? []);
      return problem ? `in ${place}, ${problem}` : [];
    }),
  ];
}

/** Finds missing files, templates that do not parse, unknown filters, and inputs that were never declared. `file` is absolute. */
export function checkOperators(manifest: Manifest, file: string): string[] {
  const ofAlerts = (owner: string, { alerts = [] }: Pick<Manifest, "alerts">): string[] =>
    alerts.flatMap(({ on, body }) =>
      findProblems(manifest, body, [], file).map((problem) => `${owner}'s ${on} alert: ${problem}`),
    );
  const problems = manifest.tasks.flatMap((task) => [
    ...findProblems(manifest, task.body, inputNames(task), file).map((problem) => `task "${task.id}": ${problem}`),
    ...ofAlerts(`task "${task.id}"`, task),
  ]);
  return [...problems, ...ofAlerts("the run", manifest)].map((problem) => `DAG "${manifest.id}": ${problem}.`);
}
