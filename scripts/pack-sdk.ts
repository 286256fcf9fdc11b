// Builds sdk/dist/, which is what the package dagwire-sdk ships. `npm pack` in sdk/ runs it.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, join, relative } from "node:path";
import { build, type Plugin } from "esbuild";
import { declareForCommonJs } from "./commonjs-types.js";

const WS = "dist/ws.js";
const wsFolder = dirname(createRequire(import.meta.url).resolve("ws/package.json"));

/** Node's modules come without `require`. The rest are native helpers, which ws does without. */
const withoutRequire: Plugin = {
  name: "without-require",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path }) => ({ path, namespace: "outside" }));
    bundler.onLoad({ filter: /./, namespace: "outside" }, ({ path }) => ({
      contents: isBuiltin(path) ? `module.exports = process.getBuiltinModule("${path}");` : "",
    }));
  },
};

rmSync("dist", { recursive: true, force: true });
execFileSync("tsc", ["-p", "tsconfig.pack.json"], { stdio: "inherit" });
declareForCommonJs();

// ws is CommonJS. In a service that is bundled as an ES module, its calls of `require` would throw.
await build({
  stdin: { contents: 'export { WebSocket } from "./wrapper.mjs";', resolveDir: wsFolder },
  outfile: WS,
  bundle: true,
  format: "esm",
  platform: "node",
  plugins: [withoutRequire],
  define: { "process.env.WS_NO_BUFFER_UTIL": "true", "process.env.WS_NO_UTF_8_VALIDATE": "true" },
  minifyWhitespace: true,
  banner: { js: `/*! ws\n${readFileSync(join(wsFolder, "LICENSE"), "utf8")}*/` },
});
for (const name of readdirSync("dist", { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".js"))) {
  const file = join("dist", name);
  const source = readFileSync(file, "utf8");
  writeFileSync(file, source.replace(/(?<=from |import\()"ws"/g, `"./${relative(dirname(file), WS)}"`));
}
