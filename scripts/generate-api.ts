// Joins the files of src/api/schema into schema.graphql, and writes the resolvers' types from that.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { generate } from "@graphql-codegen/cli";
import { buildSchema, printSchema } from "graphql";

const SCHEMA_FILE = "schema.graphql";
const PARTS = "src/api/schema";
const parts = readdirSync(PARTS).map((name) => readFileSync(`${PARTS}/${name}`, "utf8"));
const schema = buildSchema(parts.join("\n"));
writeFileSync(
  SCHEMA_FILE,
  `# Generated from ${PARTS} by \`npm run generate:api\`. Do not edit.\n\n${printSchema(schema)}\n`,
);

/** The GraphQL types whose resolvers receive the type of the same name in models.ts. */
const MODELLED = [
  ...readFileSync("src/api/resolvers/models.ts", "utf8")
    .replace(/^import [^;]+;/gm, "")
    .matchAll(/(?:^export type(?: \{)?|^export interface|\bas|,) (\w+)/gm),
]
  .map(([, name]) => name as string)
  .filter((name) => schema.getType(name));
const mappers = Object.fromEntries(
  MODELLED.flatMap((name) => [
    [name, `models.${name}`],
    ...(schema.getType(`${name}Edge`) ? [[`${name}Connection`, `models.Page<models.${name}>`]] : []),
  ]),
);

await generate({
  schema: SCHEMA_FILE,
  silent: true,
  generates: {
    "src/api/generated/resolvers.ts": {
      plugins: [
        {
          add: {
            content: [
              "// Generated from schema.graphql by `npm run generate:api`. Do not edit.",
              'import type { Context } from "../context.js";',
              'import type * as models from "../resolvers/models.js";',
            ],
          },
        },
        "typescript",
        "typescript-resolvers",
      ],
      config: {
        contextType: "Context",
        mappers: { ...mappers, VariableConnection: "models.Page<Variable>" },
        scalars: { DateTime: { input: "string", output: "number" }, JSON: "unknown", ID: "string" },
        customResolverFn: "(parent: TParent, args: TArgs, context: TContext) => TResult | Promise<TResult>",
        avoidOptionals: { defaultValue: true },
        enumsAsTypes: true,
        useTypeImports: true,
        skipTypename: true,
        disableDescriptions: true,
      },
    },
  },
});
