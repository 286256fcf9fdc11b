import { type ComponentProps, type ReactNode, useId } from "react";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

type ControlIds = { id: string; "aria-describedby": string | undefined };

interface FieldProps extends Labelled {
  required: boolean | undefined;
  control(ids: ControlIds): ReactNode;
}

function Field({ label, hint, required, control }: FieldProps): ReactNode {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className="field">
      <div className="row">
        <label htmlFor={id}>{label}</label>
        {required && <small aria-hidden="true">required</small>}
      </div>
      {control({ id, "aria-describedby": hintId })}
      {hint && <small id={hintId}>{hint}</small>}
    </div>
  );
}

export function TextField({ label, hint, ...rest }: Labelled & ComponentProps<"input">): ReactNode {
  const control = (ids: ControlIds): ReactNode => <input autoComplete="off" spellCheck={false} {...ids} {...rest} />;
  return <Field label={label} hint={hint} required={rest.required} control={control} />;
}

export function TextArea({ label, hint, ...rest }: Labelled & ComponentProps<"textarea">): ReactNode {
  const control = (ids: ControlIds): ReactNode => <textarea rows={3} spellCheck={false} {...ids} {...rest} />;
  return <Field label={label} hint={hint} required={rest.required} control={control} />;
}

export function SelectField({ label, hint, ...rest }: Labelled & ComponentProps<"select">): ReactNode {
  const control = (ids: ControlIds): ReactNode => <select {...ids} {...rest} />;
  return <Field label={label} hint={hint} required={rest.required} control={control} />;
}

export function Checkbox({ label, hint, ...rest }: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <label className="checkbox">
      <input type="checkbox" {...rest} />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

interface ChecklistProps {
  label: string;
  choices: string[];
  chosen: ReadonlySet<string>;
  toggle(choice: string): void;
}

export function Checklist({ label, choices, chosen, toggle }: ChecklistProps): ReactNode {
  return (
    <fieldset className="options bounded" aria-label={label}>
      {choices.map((choice) => (
        <Checkbox key={choice} label={choice} checked={chosen.has(choice)} onChange={() => toggle(choice)} />
      ))}
    </fieldset>
  );
}

/** A field's text, or null if it was left empty. */
export function textOf(form: FormData, name: string): string | null {
  return String(form.get(name) ?? "").trim() || null;
}
