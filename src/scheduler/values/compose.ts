// Values are put together from others without being read.
import {
  DagwireError,
  fromParts,
  INLINE_SIZE,
  LIMITS,
  type Part,
  PIECE_SIZE,
  partsOf,
  type Shape,
  type StoredValue,
  valueSize,
} from "../../../sdk/contract/index.js";
import type { Pieces } from "../../store/pieces.js";

/** By task id. A mapped task gives an array, and a task that returned nothing is left out. */
export type TaskValues = Record<string, StoredValue>;

const enclose = (open: string, items: Part[][], close: string): Part[] => [
  open,
  ...items.flatMap((parts, index) => (index > 0 ? [",", ...parts] : parts)),
  close,
];

export function listOf(values: StoredValue[]): StoredValue {
  return fromParts(enclose("[", values.map(partsOf), "]"));
}

/** As `JSON.stringify`, it leaves out a field that has no value. */
export function objectOf(fields: [string, StoredValue | undefined][]): StoredValue {
  const present = fields.flatMap(([name, value]) =>
    value === undefined ? [] : [[`${JSON.stringify(name)}:`, ...partsOf(value)]],
  );
  return fromParts(enclose("{", present, "}"));
}

export function fillShape(shape: Shape, values: TaskValues): StoredValue | undefined {
  if ("task" in shape) return Object.hasOwn(values, shape.task) ? values[shape.task] : undefined;
  if ("value" in shape) return JSON.stringify(shape.value);
  if ("list" in shape) return listOf(shape.list.map((item) => fillShape(item, values) ?? "null"));
  return objectOf(Object.entries(shape.fields).map(([name, item]) => [name, fillShape(item, values)]));
}

/** Joins any number of values into an array. Their text goes to pieces as it comes, so little of it is ever held. */
export async function gather(pieces: Pieces, values: AsyncIterable<StoredValue>): Promise<StoredValue> {
  const parts: Part[] = [];
  let [text, size, separator] = ["[", 0, ""];
  const flush = async (): Promise<void> => {
    parts.push(...(text.length > INLINE_SIZE / 16 ? partsOf(await pieces.write(text)) : [text]));
    text = "";
  };
  for await (const value of values) {
    size += valueSize(value);
    if (size > LIMITS.inputsSize) {
      const message = `The values asked for are too large: together they exceed ${LIMITS.inputsSize} characters.`;
      throw new DagwireError("LIMIT_EXCEEDED", message);
    }
    text += separator;
    separator = ",";
    for (const part of partsOf(value)) {
      if (typeof part === "string") text += part;
      if (typeof part !== "string" || text.length >= PIECE_SIZE) await flush();
      if (typeof part !== "string") parts.push(part);
    }
  }
  return fromParts([...parts, `${text}]`]);
}

export function checkInputsSize(...groups: (TaskValues | undefined)[]): void {
  let size = 0;
  for (const values of groups) for (const name in values) size += valueSize(values[name] as StoredValue);
  if (size <= LIMITS.inputsSize) return;
  const message = `The task's inputs are too large: ${size} characters, and the limit is ${LIMITS.inputsSize}.`;
  throw new DagwireError("LIMIT_EXCEEDED", message);
}
