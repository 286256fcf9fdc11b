import type { ReactNode } from "react";
import { dagPath } from "../lib/address.js";

/** Stands for a value that is absent. */
export function Dash(): ReactNode {
  return <span className="muted">–</span>;
}

/** One line, with the whole text on hover. */
export function Clipped({ text, code }: { text: string | null | undefined; code?: boolean }): ReactNode {
  if (!text) return <Dash />;
  return (
    <span className={code ? "clipped mono" : "clipped"} title={text.slice(0, 1000)}>
      {text.slice(0, 1000)}
    </span>
  );
}

export function DagLink({ id }: { id: string }): ReactNode {
  return (
    <a href={dagPath(id)} title={id}>
      {id}
    </a>
  );
}

export type Fact = [name: string, value: ReactNode];

/** Names with their values. Those with no value are left out. */
export function Facts({ facts, inline }: { facts: Fact[]; inline?: boolean }): ReactNode {
  return (
    <dl className={inline ? "facts-inline" : "facts"}>
      {facts.map(
        ([name, value]) =>
          (value || value === 0) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** A row's name, with a note under it. */
export function Named({ name, note, href }: { name: string; note: string | null; href?: string }): ReactNode {
  return (
    <span className="stacked">
      <strong title={name}>{href ? <a href={href}>{name}</a> : name}</strong>
      {note && <small title={note}>{note}</small>}
    </span>
  );
}
