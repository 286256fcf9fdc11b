import { type ChangeEvent, type KeyboardEvent, type ReactNode, useState } from "react";
import { messageOf } from "../lib/format.js";
import { Checkbox, SelectField, TextArea, TextField } from "../ui/fields.js";
import { type Field, fieldsOf, type Schema } from "./schema-fields.js";
import { blankValue, type Draft, draftOf, type Edits, parseJson, withEdits } from "./schema-values.js";

const MOST_ROWS = 8;

interface ControlProps {
  field: Field;
  draft: Draft;
  setDraft(draft: Draft): void;
}

function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.querySelector<HTMLElement>("[type=submit]")?.click();
}

function Control({ field, draft, setDraft }: ControlProps): ReactNode {
  const { label, hint, required, control, choices, fallback } = field;
  const onChange = ({ target }: ChangeEvent<{ value: string }>): void => setDraft(target.value);
  const shared = { label, hint, required: required && draft !== null, value: draft ?? "", onChange };
  // An emptied field is left out, so its default applies.
  const placeholder = draft === null || fallback === undefined ? undefined : JSON.stringify(fallback);
  switch (control) {
    case "checkbox":
      return (
        <Checkbox
          label={label}
          hint={hint}
          checked={draft === "true"}
          onChange={({ target }) => setDraft(String(target.checked))}
        />
      );
    case "choice":
      return (
        <SelectField {...shared}>
          {fallback === undefined && <option value="">{required ? "Choose…" : "Not set"}</option>}
          {choices.map((choice) => {
            const json = JSON.stringify(choice);
            return (
              <option key={json} value={json}>
                {typeof choice === "string" && choice ? choice : json}
              </option>
            );
          })}
        </SelectField>
      );
    case "number":
      return <TextField {...shared} type="number" step="any" placeholder={placeholder} />;
    case "date":
      return <TextField {...shared} type="date" />;
    case "text": {
      // Never a one-line input, which would drop the line breaks of what is pasted.
      const rows = Math.max(...[draft, draftOf(field)].map((text) => text?.split("\n", MOST_ROWS).length ?? 1));
      return <TextArea {...shared} className="plain" rows={rows} onKeyDown={rows === 1 ? submitOnEnter : undefined} />;
    }
    case "json":
      return (
        <TextArea {...shared} rows={2} placeholder={placeholder} hint={[hint, "As JSON."].filter(Boolean).join(" ")} />
      );
  }
}

function SchemaField(props: ControlProps): ReactNode {
  const { field, draft, setDraft } = props;
  return (
    <div className="field">
      <Control {...props} />
      {field.nullable && (
        <Checkbox
          label={`${field.label} is null`}
          checked={draft === null}
          onChange={({ target }) => setDraft(target.checked ? null : "")}
        />
      )}
    </div>
  );
}

interface SchemaForm {
  fields: ReactNode;
  /** Throws if something is not valid JSON. Undefined if the JSON was left empty. */
  read(): unknown;
  /** Changes with every edit. */
  draft: unknown;
}

/** Controls that follow a schema or else, or at the user's wish, one for the whole JSON. */
export function useSchemaForm(title: string, schema: unknown, initial?: unknown): SchemaForm {
  const fieldsFor = (value: unknown): Field[] => fieldsOf(schema as Schema | null, title, value);
  const textOf = (value: unknown): string => JSON.stringify(value, null, 2) ?? "";
  const [value, setValue] = useState(() => initial ?? blankValue(fieldsFor(undefined)));
  const fields = fieldsFor(value);
  const [edits, setEdits] = useState<Edits>(new Map());
  const [json, setJson] = useState(fields.length > 0 ? undefined : textOf(value));
  const [problem, setProblem] = useState<string>();

  const read = (): unknown => {
    if (json === undefined) return withEdits(fields, edits, value);
    return json.trim() ? parseJson(json, "The text") : undefined;
  };
  const switchEditor = (): void => {
    try {
      const next = read();
      if (fieldsFor(next).length === 0) throw new Error("The form cannot show this value.");
      setValue(next);
      setEdits(new Map());
      setJson(json === undefined ? textOf(next) : undefined);
      setProblem(undefined);
    } catch (error) {
      setProblem(messageOf(error));
    }
  };

  const controls = (
    <>
      {json === undefined ? (
        fields.map((field) => (
          <SchemaField
            key={field.key ?? ""}
            field={field}
            draft={edits.has(field.key) ? (edits.get(field.key) as Draft) : draftOf(field)}
            setDraft={(draft) => setEdits(new Map(edits).set(field.key, draft))}
          />
        ))
      ) : (
        <TextArea
          label={title}
          hint="As JSON. Leave it empty to send none."
          rows={3}
          value={json}
          onChange={({ target }) => setJson(target.value)}
        />
      )}
      {problem && (
        <small role="alert" data-tone="danger">
          {problem}
        </small>
      )}
      {fieldsFor(undefined).length > 0 && (
        <button type="button" className="link" onClick={switchEditor}>
          {json === undefined ? "Edit as JSON" : "Edit as a form"}
        </button>
      )}
    </>
  );
  return { fields: controls, read, draft: json ?? [value, ...edits] };
}
