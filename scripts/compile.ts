// Turns sdk/ and src/ into JavaScript under dist/, file by file. Declarations come from tsc.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { declareForCommonJs } from "./commonjs-types.js";

const notCompiled = /^(src\/console|sdk\/dist|sdk\/node_modules)\/|\.d\.ts$/;

const sources = ["sdk", "src"]
  .flatMap((root) => readdirSync(root, { recursive: true, encoding: "utf8" }).map((file) => join(root, file)))
  .filter((file) => /\.(ts|java|py)$/.test(file) && !notCompiled.test(file));

await build({
  entryPoints: sources,
  outbase: ".",
  outdir: "dist",
  format: "esm",
  target: "node20.19",
  loader: { ".java": "copy", ".py": "copy" },
});

// Every DAG file imports the client through "dagwire", and Node takes about a millisecond for each module.
const client = "dist/sdk/client/index.js";
await build({
  entryPoints: [client],
  outfile: client,
  allowOverwrite: true,
  bundle: true,
  packages: "external",
  external: ["./dist/sdk/contract/*", "./dist/sdk/task/*"],
  format: "esm",
  target: "node20.19",
});

declareForCommonJs();
