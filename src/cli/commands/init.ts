import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Command } from "commander";
import { DEFAULT_DATA } from "../../server/data-folder.js";
import { parseJsonObject, readText } from "../inputs.js";
import { print } from "../output.js";

const HELLO_DAG = `import { dag } from "dagwire";
import { bash } from "dagwire/operators";

// Add \`schedule: "@daily"\` to the options to run it without a trigger.
export default dag("hello", { description: "A first pipeline", defaultArgs: { retries: 1, retryDelay: "10s" } }, (d) => {
  const numbers = d.task("extract", { run: () => [1, 2, 3] });

  // Inputs give both the order of the tasks and the types of their arguments.
  const total = d.task("add", {
    inputs: { numbers },
    run: ({ numbers }) => numbers.reduce((sum, number) => sum + number, 0),
  });

  d.task("report", { inputs: { total }, run: bash("echo The total on {{ ds }} is {{ inputs.total }}") });

  return { total };
});
`;

const TSCONFIG = {
  compilerOptions: {
    target: "es2023",
    module: "nodenext",
    types: ["node"],
    strict: true,
    skipLibCheck: true,
    noEmit: true,
  },
};

const INSTALLATION = resolve(fileURLToPath(import.meta.url), "../../../../..");

type Versions = Record<string, string | undefined>;

interface Package {
  version?: string;
  files?: string[];
  dependencies?: Versions;
  devDependencies?: Versions;
}

async function readPackage(folder: string): Promise<Package> {
  const file = join(folder, "package.json");
  return parseJsonObject(await readText(file), file);
}

async function create(folder: string, name: string, content: string | object): Promise<void> {
  const file = join(folder, name);
  if (existsSync(file)) return print(`Kept ${file}`);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`);
  print(`Created ${file}`);
}

/**
 * Copies the running Dagwire into the project as a package, and gives npm's name for it. A link would break on any other
 * machine, and npm would try to build its target again. So would `npm pack`.
 */
async function vendor(folder: string, { version, files = [] }: Package): Promise<string> {
  const name = `vendor/dagwire-${version}.tgz`;
  const members = ["package.json", ...files].map((file) => join(basename(INSTALLATION), file));
  await mkdir(join(folder, "vendor"), { recursive: true });
  await promisify(execFile)("tar", ["-czf", resolve(folder, name), "-C", dirname(INSTALLATION), ...members]);
  print(`Created ${join(folder, name)}`);
  return `file:${name}`;
}

/** Writes package.json, or keeps the one that is there. Gives the commands that install what the project lacks. */
async function addPackages(folder: string): Promise<string[]> {
  const own = await readPackage(INSTALLATION);
  const { zod, typescript, "@types/node": nodeTypes } = own.devDependencies ?? {};
  const devDependencies = { "@types/node": nodeTypes, typescript };
  if (!existsSync(join(folder, "package.json"))) {
    await create(folder, "package.json", {
      private: true,
      type: "module",
      scripts: { start: "dagwire start", check: "tsc && dagwire check" },
      dependencies: { dagwire: await vendor(folder, own), zod },
      devDependencies,
    });
    return ["npm install"];
  }
  const kept = await readPackage(folder);
  const declared = { ...kept.dependencies, ...kept.devDependencies };
  const tools = Object.keys(devDependencies).filter((name) => !declared[name]);
  return [
    ...(declared.dagwire ? [] : [`npm install dagwire@${await vendor(folder, own)}`]),
    ...(declared.zod ? [] : ["npm install zod   # for typed params"]),
    ...(tools.length > 0 ? [`npm install --save-dev ${tools.join(" ")}   # for type checks`] : []),
  ];
}

/** The data folder holds the admin token and the encryption key, which must never be committed. */
async function ignoreData(folder: string): Promise<void> {
  const file = join(folder, ".gitignore");
  const text = existsSync(file) ? await readFile(file, "utf8") : "node_modules\n";
  if (text.split(/\r?\n/).includes(DEFAULT_DATA)) return;
  await writeFile(file, `${text.trimEnd()}\n${DEFAULT_DATA}\n`);
  print(`Added ${DEFAULT_DATA} to ${file}`);
}

async function init(folder: string): Promise<void> {
  const installs = await addPackages(folder);
  await create(folder, "dags/hello.ts", HELLO_DAG);
  await create(folder, "tsconfig.json", TSCONFIG);
  await ignoreData(folder);
  const steps = [
    ...(folder === "." ? [] : [`cd ${folder}`]),
    ...installs,
    "npx dagwire run dags/hello.ts            # once, with no server",
    "npx dagwire start                        # the server, a worker and the console",
    "npx dagwire runs trigger hello --watch   # in another terminal",
  ];
  print(["\nNext:", ...steps].join("\n  "));
}

export function register(program: Command): void {
  program
    .command("init")
    .description("scaffold a project with a first DAG; existing files are kept")
    .argument("[folder]", "where to put it", ".")
    .action(init);
}
