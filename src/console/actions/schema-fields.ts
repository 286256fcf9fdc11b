// Which control a form gives each part of a JSON Schema. The server checks the value against the whole schema.

export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  definitions?: Record<string, Schema>;
  anyOf?: Schema[];
  oneOf?: Schema[];
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  format?: string;
  properties?: Record<string, Schema>;
  required?: string[];
}

export type Control = "choice" | "checkbox" | "number" | "date" | "text" | "json";

export interface Field {
  /** Absent when the field is the whole value. */
  key: string | undefined;
  label: string;
  hint: string | undefined;
  required: boolean;
  /** It needs a control of its own for null. */
  nullable: boolean;
  control: Control;
  choices: unknown[];
  /** The schema's default. */
  fallback: unknown;
  /** What the value has here, which an untouched field gives back as it is. */
  held: unknown;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function resolve(schema: Schema, root: Schema): Schema {
  const [, name = ""] = /^#\/(?:\$defs|definitions)\/(.+)/.exec(schema.$ref ?? "") ?? [];
  return { ...(root.$defs ?? root.definitions)?.[name], ...schema };
}

/** One schema for each type or branch that a value may take. `depth` ends a union that names itself. */
function alternativesOf(schema: Schema, root: Schema, depth = 3): Schema[] {
  const branches = schema.anyOf ?? schema.oneOf;
  if (branches && depth > 0)
    return branches.flatMap((branch) => alternativesOf(resolve(branch, root), root, depth - 1));
  return Array.isArray(schema.type) && !schema.enum ? schema.type.map((type) => ({ ...schema, type })) : [schema];
}

/** Undefined if there are too many to list. */
function valuesOf(schema: Schema): unknown[] | undefined {
  if (schema.const !== undefined) return [schema.const];
  if (schema.enum) return schema.enum;
  if (schema.type === "boolean") return [true, false];
  return schema.type === "null" ? [null] : undefined;
}

function isDate(text: string): boolean {
  return /^[1-9]\d{3}-/.test(text) && new Date(text).toJSON()?.slice(0, 10) === text;
}

/** A value that its schema's control could not show as it is gets a plainer one. */
function controlOf(alternatives: Schema[], choices: unknown[] | undefined, shown: unknown): Control {
  if (choices) {
    if (typeof shown === "boolean" && alternatives.length === 1 && String(choices) === "true,false") return "checkbox";
    const listed = choices.some((choice) => JSON.stringify(choice) === JSON.stringify(shown));
    return shown === undefined || listed ? "choice" : "json";
  }
  const [only, ...others] = alternatives.filter(({ type }) => type !== "null");
  const type = only?.type === "integer" ? "number" : only?.type;
  const blank = shown === undefined || (shown === null && alternatives.length > 1);
  if (others.length > 0 || !(blank || typeof shown === type)) return "json";
  if (type === "string") return only?.format === "date" && (blank || isDate(shown as string)) ? "date" : "text";
  return type === "number" ? "number" : "json";
}

function fieldOf(schema: Schema, root: Schema, given: Pick<Field, "key" | "label" | "required" | "held">): Field {
  const alternatives = alternativesOf(schema, root);
  const values = alternatives.map(valuesOf);
  const choices = values.includes(undefined) ? undefined : values.flat();
  const control = controlOf(alternatives, choices, given.held === undefined ? schema.default : given.held);
  return {
    ...given,
    label: schema.title ?? given.label,
    hint: schema.description ?? alternatives[0]?.description,
    required: given.required && schema.default === undefined,
    nullable: !choices && control !== "json" && alternatives.length > 1,
    control,
    choices: choices ?? [],
    fallback: schema.default,
  };
}

/** A field for each property of an object, or one for a plain value. None if only JSON can show `value`. */
export function fieldsOf(root: Schema | null | undefined, label: string, value: unknown): Field[] {
  if (!root) return [];
  const schema = resolve(root, root);
  if (!schema.properties) {
    const field = fieldOf(schema, root, { key: undefined, label, required: true, held: value });
    return field.control === "json" ? [] : [field];
  }
  if (value !== undefined && !isObject(value)) return [];
  return Object.entries(schema.properties).map(([key, property]) => {
    const required = schema.required?.includes(key) ?? false;
    const held = value && Object.hasOwn(value, key) ? value[key] : undefined;
    return fieldOf(resolve(property, root), root, { key, label: key, required, held });
  });
}
