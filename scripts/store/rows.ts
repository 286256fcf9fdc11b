// Writes the source of src/store/generated/rows.ts from the text of the Prisma model.

const ROW_TYPES: Record<string, string> = {
  String: "string",
  Int: "number",
  BigInt: "number",
  DateTime: "number",
  Boolean: "boolean",
};

interface Field {
  name: string;
  type: string;
  /** The name of its enum, whose values are written as text. */
  enumName?: string;
  optional: boolean;
  doc: string;
}

interface Model {
  name: string;
  delegate: string;
  key: string[];
  fields: Field[];
}

function parseEnums(schema: string): Map<string, string[]> {
  const blocks = [...schema.matchAll(/^enum (\w+) \{\n(.*?)^\}/gms)];
  return new Map(blocks.map(([, name = "", body = ""]) => [name, body.match(/(?<=^ +)\w+/gm) ?? []]));
}

function parseModels(schema: string): Model[] {
  const enums = parseEnums(schema);
  const blocks = [...schema.matchAll(/^model (\w+) \{\n(.*?)^\}/gms)];
  const modelNames = new Set(blocks.map(([, name]) => name));
  return blocks.map(([, name = "", body = ""]) => {
    const fields = [...body.matchAll(/((?:^ +\/\/\/.*\n)*)^ +(\w+) +(\w+)(\??)/gm)]
      .filter((match) => !modelNames.has(match[3]))
      .map(([, doc = "", field = "", declared = "", optional]): Field => {
        const [type, enumName] = enums.has(declared) ? ["String", declared] : [declared];
        if (!ROW_TYPES[type]) throw new Error(`${name}.${field}: the batch writer does not know the type ${type}.`);
        return { name: field, type, enumName, optional: optional === "?", doc: doc.replace(/\s*\/\/\//g, "").trim() };
      });
    const key = (/@@id\(\[(.*?)\]/.exec(body) ?? /^ +(\w+) .* @id\b/m.exec(body))?.[1];
    if (!key) throw new Error(`${name} has no primary key.`);
    return { name, delegate: name.charAt(0).toLowerCase() + name.slice(1), key: key.split(", "), fields };
  });
}

const isFixed = ({ doc }: Field): boolean => /^Fixed\b/.test(doc);

function rowInterface({ name, fields }: Model): string {
  const lines = fields.map(
    (field) =>
      `${field.doc && `  /** ${field.doc} */\n`}  ${isFixed(field) ? "readonly " : ""}${field.name}: ${field.enumName ?? ROW_TYPES[field.type]}${field.optional ? " | null" : ""};\n`,
  );
  return `export interface ${name}Row {\n${lines.join("")}}\n`;
}

function tableEntry({ name, delegate, key, fields }: Model): string {
  const columns = fields.map(
    (field) =>
      `      { name: "${field.name}", type: "${field.type}", optional: ${field.optional}${isFixed(field) ? ", fixed: true" : ""}${field.enumName ? `, enumName: "${field.enumName}"` : ""} },\n`,
  );
  return `  ${delegate}: {
    name: "${name}",
    key: ${JSON.stringify(key)},
    columns: [\n${columns.join("")}    ],
    values: (row: ${name}Row) => [${fields.map((field) => `row.${field.name}`).join(", ")}],
  },\n`;
}

export function rowsSource(schema: string): string {
  const models = parseModels(schema);
  const enums = [...parseEnums(schema)].map(([name, values]) => `export type ${name} = "${values.join('" | "')}";\n`);
  const types = Object.keys(ROW_TYPES).map((type) => `"${type}"`);
  return `// Generated from prisma/schema.prisma by \`npm run generate:store\`. Do not edit.
// Instants are milliseconds since the epoch.

${enums.join("")}
${models.map(rowInterface).join("\n")}
export interface Rows {
${models.map((model) => `  ${model.delegate}: ${model.name}Row;\n`).join("")}}

export interface Column {
  name: string;
  type: ${types.join(" | ")};
  optional: boolean;
  /** A row that is put again keeps it. */
  fixed?: true;
  /** Its type on PostgreSQL, if it holds an enum. */
  enumName?: string;
}

export interface TableShape {
  name: string;
  /** The columns of the primary key. */
  key: string[];
  columns: Column[];
  /** In the order of \`columns\`. Reading each by its name would take several times as long. */
  values(row: object): unknown[];
}

export const TABLES: Record<keyof Rows, TableShape> = {
${models.map(tableEntry).join("")}};
`;
}
