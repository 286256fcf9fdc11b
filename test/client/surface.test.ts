import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { buildSchema, getOperationAST, parse, validate } from "graphql";
import { expect, test } from "vitest";
import * as documents from "#sdk/client/generated/documents.js";

const read = (file) => readFileSync(file, "utf8");
const schema = buildSchema(read("schema.graphql"));

test("every document is valid, and some method reaches every root field", () => {
  const methods = readdirSync("sdk/client/resources")
    .map((file) => read(`sdk/client/resources/${file}`))
    .join();
  const reached = Object.entries(documents).map(([name, text]) => {
    expect(methods).toMatch(new RegExp(`documents\\.${name}\\b`));
    expect(validate(schema, parse(text))).toEqual([]);
    const { operation, selectionSet } = getOperationAST(parse(text));
    return `${operation} ${selectionSet.selections[0].name.value}`;
  });
  const rootFields = ["query", "mutation", "subscription"].flatMap((operation) =>
    Object.keys(schema.getRootType(operation).getFields()).map((field) => `${operation} ${field}`),
  );
  expect(rootFields.filter((field) => !reached.includes(field))).toEqual([]);
});

test("the client bundles for browsers to under 30 KB gzipped", async () => {
  const { outputFiles } = await build({
    entryPoints: ["dist/sdk/client/index.js"],
    bundle: true,
    minify: true,
    platform: "browser",
    format: "esm",
    write: false,
  });
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThan(30_000);
});

test("dagwire-sdk depends on just what it imports, at the versions that are tested", () => {
  const sources = readdirSync("sdk", { recursive: true }).filter((file) => /^(?!dist|node_modules).*\.ts$/.test(file));
  const imports = sources.flatMap((file) => [
    ...read(`sdk/${file}`).matchAll(/(?:from |import\()"(?!\.|node:)(@[\w.-]+\/[\w.-]+|[\w.-]+)/g),
  ]);
  const root = JSON.parse(read("package.json"));
  expect(JSON.parse(read("sdk/package.json"))).toMatchObject({ version: root.version, engines: root.engines });
  expect(JSON.parse(read("sdk/package.json")).dependencies).toEqual(
    // The package holds its own copy of ws, which can be bundled.
    Object.fromEntries(imports.flatMap(([, name]) => (name === "ws" ? [] : [[name, root.dependencies[name]]]))),
  );
});
