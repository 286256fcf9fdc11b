// The templates and scripts that a DAG's operators name, found without running them.
import { readFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Manifest, OperatorSpec } from "../../../sdk/contract/index.js";
import { namesFile } from "../../../sdk/operators/spec.js";
import { statOf } from "../loading/stamps.js";

/** By kind of operator, the argument that may name a template file. Of any other kind, that is `sql`. */
const TEMPLATE_ARGUMENTS: Record<string, [argument: string, extension: string]> = {
  bash: ["command", ".sh"],
  qubole: ["query", ".sql"],
  email: ["html", ".html"],
};
const NOT_RENDERED = /\{#.*?#\}|\{%[-+\s]*raw\b.*?\{%[-+\s]*endraw\b.*?%\}/gs;
const PYTHON_IMPORT = /(?:^|[;:])[ \t]*(?:from[ \t]+([.\w]+)[ \t]+)?import[ \t]*(\([^)]*\)|(?:\\\r?\n|[^\n;#])+)/gm;

const isFile = (path: string): boolean => statOf(path)?.isFile() ?? false;
const textOf = (path: string): string => (isFile(path) ? readFileSync(path, "utf8") : "");

function operatorsOf({ tasks, alerts = [] }: Manifest): OperatorSpec[] {
  const parts = [...tasks, ...tasks.flatMap((task) => task.alerts ?? []), ...alerts];
  return parts.flatMap(({ body }) => (typeof body === "object" ? body : []));
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** An include's name is written in the template, though it may get there through a variable or a condition. */
function includesOf(template: string, base: string): string[] {
  if (!/\{%[-+\s]*include\b/.test(template)) return [];
  const tags = template.match(/\{%.*?%\}/gs) ?? [];
  return tags.flatMap((tag) => {
    const paths = [...tag.matchAll(/(["'])(.+?)\1/g)].map(([, , name]) => resolve(base, name as string));
    return /^\{%[-+\s]*include\s*["']/.test(tag) ? paths : paths.filter(isFile);
  });
}

/** The includes that every rendering of the template reaches. */
function certainIncludesOf(template: string, base: string): string[] {
  let depth = 0;
  return (template.replace(NOT_RENDERED, "").match(/\{%.*?%\}/gs) ?? []).flatMap((tag) => {
    const [, block, end] = /^\{%[-+\s]*((end)?(?:if|for|macro))\b/.exec(tag) ?? [];
    if (block) depth += end ? -1 : 1;
    const [, , name] = /^\{%[-+\s]*include\s*(["'])([^"']+)\1[-+\s]*%\}$/.exec(tag) ?? [];
    return name && depth === 0 ? resolve(base, name) : [];
  });
}

/** The templates that the operators give as text, and the paths of those that they name. */
function templatesOf(operators: OperatorSpec[], base: string): { texts: string[]; paths: string[] } {
  const found = { texts: [] as string[], paths: [] as string[] };
  for (const { kind, args } of operators) {
    const [argument, extension] = TEMPLATE_ARGUMENTS[kind] ?? ["sql", ".sql"];
    for (const text of stringsIn(args[argument])) {
      if (namesFile(text, extension)) found.paths.push(resolve(base, text));
      else found.texts.push(text);
    }
  }
  return found;
}

/** The local modules that a Python file imports, inside its functions too. `roots` stand for `sys.path`. */
function importsOf(file: string, roots: string[]): string[] {
  return [...textOf(file).matchAll(PYTHON_IMPORT)].flatMap(([, from = "", list = ""]) => {
    const dots = from.search(/[^.]|$/);
    const bases = dots > 0 ? [resolve(file, "../".repeat(dots))] : roots;
    const names = list.replace(/#.*|[()\\]/g, "").split(",");
    return names.flatMap((name) => {
      const parts = `${from}.${name.trim().split(/\s/)[0]}`.split(".").filter(Boolean);
      const modules = bases.flatMap((base) => parts.map((_, index) => join(base, ...parts.slice(0, index + 1))));
      const packages = [...(dots > 0 ? bases : []), ...modules].map((path) => join(path, "__init__.py"));
      return [...modules.map((path) => `${path}.py`), ...packages].filter(isFile);
    });
  });
}

function closure(start: string[], next: (path: string) => string[]): string[] {
  const paths = new Set(start);
  for (const path of paths) for (const other of next(path)) paths.add(other);
  return [...paths];
}

/** These Python files, and all the local modules that they lead to. */
export function withImports(files: string[], roots: string[]): string[] {
  return closure(files, (path) => importsOf(path, roots));
}

/** The Python files whose functions the DAGs of `file` call. */
export function pythonScripts(manifests: Manifest[], file: string): string[] {
  const calls = manifests.flatMap(operatorsOf).filter(({ kind }) => kind === "python");
  return [...new Set(calls.map(({ args }) => resolve(dirname(file), String(args.file))))];
}

/** Absolute paths, of which some may not exist. */
export function namedFiles(manifests: Manifest[], file: string, folder: string): string[] {
  const base = dirname(file);
  const operators = manifests.flatMap(operatorsOf);
  const included = operators.flatMap(({ args }) => stringsIn(args)).flatMap((text) => includesOf(text, base));
  const templates = [...templatesOf(operators, base).paths, ...included];
  return [
    ...closure(templates, (path) => includesOf(textOf(path), base)),
    ...pythonScripts(manifests, file).flatMap((script) => withImports([script], [dirname(script), base, folder])),
  ];
}

/** The templates and scripts that are there, but have nothing in them, as when they are being written. */
export function emptyFiles(manifests: Manifest[], file: string): string[] {
  const { paths } = templatesOf(manifests.flatMap(operatorsOf), dirname(file));
  return [...new Set([...paths, ...pythonScripts(manifests, file)])].filter((path) => statOf(path)?.size === 0);
}

/** Why a version of these DAGs could not run, if it lacks a file. Tasks read a dot-file live, so it may come later. */
export function whyIncomplete(manifests: Manifest[], file: string): string | undefined {
  const base = dirname(file);
  const { texts, paths } = templatesOf(manifests.flatMap(operatorsOf), base);
  const named = [...paths, ...texts.flatMap((text) => certainIncludesOf(text, base))];
  const needed = [
    ...closure(named, (path) => certainIncludesOf(textOf(path), base)),
    ...pythonScripts(manifests, file),
  ];
  const tell = (faulty: string[], fault: string): string[] =>
    faulty.filter((path) => !basename(path).startsWith(".")).map((path) => `${relative(base, path)} ${fault}`);
  const missing = needed.filter((path) => !isFile(path));
  const faults = [...tell(missing, "is missing"), ...tell(emptyFiles(manifests, file), "is empty")];
  if (faults.length === 0) return undefined;
  return `Of the templates and scripts that it names, ${faults.join(", ")}. Paths are relative to the DAG's file.`;
}
