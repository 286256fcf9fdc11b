// Part of `npm run lint`: which folder may import which, no circles of imports, and no SQL or Prisma outside the store.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const CONTRACT = "sdk/contract";
const SERVER_BASE = [CONTRACT, "src/core", "src/sql", "src/store"];
/** What each folder may import, besides itself. The longest match counts, and a folder that has none may import any. */
const ALLOWED: Record<string, string[]> = {
  [CONTRACT]: [],
  sdk: [],
  "src/core": [CONTRACT],
  "src/sql": [CONTRACT],
  "src/store": SERVER_BASE,
  "src/secrets": SERVER_BASE,
  "src/scheduler": SERVER_BASE,
  "src/api": [...SERVER_BASE, "src/secrets", "src/scheduler"],
  "src/templates": [CONTRACT, "src/sql"],
  "src/operators": ["sdk", "src/sql", "src/templates"],
  "src/airflow": ["sdk", "src/operators"],
  "src/runner": ["sdk", "src/operators", "src/airflow"],
  "src/console": ["sdk"],
};
/** Each part of the scheduler may import only those before it. */
const SCHEDULER_ORDER = [
  ...[
    "types",
    "types.ts",
    "pass",
    "catalog",
    "dispatch",
    "state",
    "values",
    "alerts",
    "tasks",
    "runs",
    "repairs",
    "messages",
    "schedules",
  ],
  ...["protocol", "parts.ts", "engine.ts", "commands", "index.ts"],
];
/** These use no I/O, so they import nothing of Node's. */
const PURE = [CONTRACT, "src/core"];
/** These speak SQL to users' own databases, or read it. */
const OTHER_SQL = ["src/operators", "src/sql", "src/templates"];

const IMPORT = /(?:\bfrom|\bimport)\s*\(?\s*"([^"\n]+)"/g;
const STORE_PACKAGES = /^(@prisma\/|libsql$|pg$)/;
const STORE_INTERNALS = /^src\/store\/(reader\.ts|generated\/(sqlite|postgresql)\/)/;
const PRISMA_CALL = /\bstore\.(reads|slowReads)\b|\.\$(query|execute)Raw|\.(findMany|findFirst|findUnique)\(/;
const SQL_TEXT = /["'`]\s*(SELECT\b[^;]*?\bFROM|INSERT INTO|DELETE FROM|UPDATE \S+ SET)\s/;

const within = (file: string, folder: string): boolean => file.startsWith(`${folder}/`);

function placeInScheduler(file: string): number | undefined {
  return within(file, "src/scheduler") ? SCHEDULER_ORDER.indexOf(file.split("/")[2] as string) : undefined;
}

function whyForbidden(file: string, target: string): string | undefined {
  const [home] = Object.keys(ALLOWED).filter((folder) => within(file, folder));
  if (home && ![home, ...(ALLOWED[home] ?? [])].some((folder) => within(target, folder))) {
    return `${home} may import only ${[home, ...(ALLOWED[home] ?? [])].join(", ")}`;
  }
  if (STORE_INTERNALS.test(target) && !within(file, "src/store")) return "only the store uses Prisma";
  const [from, to] = [placeInScheduler(file), placeInScheduler(target)];
  if (from === -1) return "its folder has no place in SCHEDULER_ORDER";
  return from !== undefined && to !== undefined && to > from ? "it comes later in the scheduler's order" : undefined;
}

function findCircle(imports: Map<string, string[]>): string[] | undefined {
  const done = new Set<string>();
  const visit = (path: string[], file: string): string[] | undefined => {
    if (path.includes(file)) return [...path.slice(path.indexOf(file)), file];
    if (done.has(file)) return undefined;
    for (const target of imports.get(file) ?? []) {
      const circle = visit([...path, file], target);
      if (circle) return circle;
    }
    done.add(file);
    return undefined;
  };
  for (const file of imports.keys()) {
    const circle = visit([], file);
    if (circle) return circle;
  }
  return undefined;
}

function check(root: string): string[] {
  const files = ["sdk", "src"]
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true, encoding: "utf8" }).map((file) => join(folder, file)),
    )
    .filter(
      (file) =>
        /\.tsx?$/.test(file) &&
        !/^sdk\/(dist|node_modules)\//.test(file) &&
        !STORE_INTERNALS.test(file.replace("reader", "")),
    );
  const problems: string[] = [];
  const imports = new Map<string, string[]>();
  for (const file of files) {
    const text = readFileSync(join(root, file), "utf8").replace(/^\s*(\/\/|\/?\*).*/gm, "");
    const ownsStore = within(file, "src/store") || OTHER_SQL.some((folder) => within(file, folder));
    if (!ownsStore && (PRISMA_CALL.test(text) || SQL_TEXT.test(text)))
      problems.push(`${file}: SQL and Prisma calls belong in src/store`);
    const targets: string[] = [];
    for (const [, name = ""] of text.matchAll(IMPORT)) {
      if (name.startsWith("node:") && PURE.some((folder) => within(file, folder)))
        problems.push(`${file}: imports ${name}, but does no I/O`);
      if (STORE_PACKAGES.test(name) && !ownsStore)
        problems.push(`${file}: imports ${name}, but only the store uses Prisma and the drivers`);
      const base = join(dirname(file), name.replace(/\.js$/, ""));
      const target = name.startsWith(".") && [`${base}.ts`, `${base}.tsx`].find((path) => existsSync(join(root, path)));
      if (!target) continue;
      const why = whyForbidden(file, target);
      if (why) problems.push(`${file}: imports ${target}, but ${why}`);
      targets.push(target);
    }
    imports.set(file, targets);
  }
  for (let circle = findCircle(imports); circle; circle = findCircle(imports)) {
    problems.push(`A circle of imports: ${circle.join(" → ")}`);
    const [last, first] = circle.slice(-2) as [string, string];
    imports.set(last, imports.get(last)?.filter((target) => target !== first) ?? []);
  }
  return problems;
}

const problems = check(process.argv[2] ?? ".");
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
