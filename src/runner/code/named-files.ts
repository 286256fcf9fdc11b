// The templates and scripts that a DAG's operators name, found without running them.
import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Manifest, OperatorSpec } from "../../../sdk/contract/index.js";
import { namesFile } from "../../../sdk/operators/spec.js";
import { statOf } from "../loading/stamps.js";

/** The arguments that may name a template file. */
const TEMPLATE_ARGUMENTS = { command: ".sh", sql: ".sql", query: ".sql", html: ".html" };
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
  const templates = manifests
    .flatMap(operatorsOf)
    .flatMap(({ args }) => [
      ...Object.entries(TEMPLATE_ARGUMENTS).flatMap(([argument, extension]) =>
        [args[argument]].flat().flatMap((name) => (namesFile(name, extension) ? resolve(base, String(name)) : [])),
      ),
      ...stringsIn(args).flatMap((text) => includesOf(text, base)),
    ]);
  return [
    ...closure(templates, (path) => includesOf(textOf(path), base)),
    ...pythonScripts(manifests, file).flatMap((script) => withImports([script], [dirname(script), base, folder])),
  ];
}
