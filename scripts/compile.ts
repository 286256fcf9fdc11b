// Turns sdk/ and src/ into JavaScript under dist/, file by file. Declarations come from tsc.
import { readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { build, type Plugin } from "esbuild";
import { declareForCommonJs } from "./commonjs-types.js";

const OUTPUT = { format: "esm", target: "node20.19" } as const;
const notCompiled = /^(src\/console|sdk\/dist|sdk\/node_modules)\/|\.d\.ts$/;

const sources = ["sdk", "src"]
  .flatMap((root) => readdirSync(root, { recursive: true, encoding: "utf8" }).map((file) => join(root, file)))
  .filter((file) => /\.(ts|java|py)$/.test(file) && !notCompiled.test(file));

await build({
  ...OUTPUT,
  entryPoints: sources,
  outbase: ".",
  outdir: "dist",
  loader: { ".java": "copy", ".py": "copy" },
});

/** Node takes about half a millisecond for each module. This joins all that `entry` imports at once, but `shared`. */
async function bundleInPlace(entry: string, shared: RegExp): Promise<void> {
  const leaveOut: Plugin = {
    name: "leave-out",
    setup: (bundler) =>
      bundler.onResolve({ filter: /^\./ }, ({ path, resolveDir, kind }) => {
        const file = join(resolveDir, path);
        if (kind === "entry-point" || (kind !== "dynamic-import" && !shared.test(file))) return undefined;
        return { external: true, path: `./${relative(dirname(entry), file)}` };
      }),
  };
  await build({
    ...OUTPUT,
    entryPoints: [entry],
    outfile: entry,
    allowOverwrite: true,
    bundle: true,
    packages: "external",
    plugins: [leaveOut],
  });
}

// Each task process starts from this. It reads the state that the operators, which load later, keep in two modules.
await bundleInPlace("dist/src/runner/child/task.js", /dist\/src\/operators\/(drivers|python\/kept)\.js$/);
// Every DAG file and service imports the client through "dagwire".
await bundleInPlace("dist/sdk/client/index.js", /dist\/sdk\/(contract|task)\//);

declareForCommonJs();
