import { Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useState } from "react";
import { type Params, setParams, useParams } from "../lib/address.js";
import { isWholeDay } from "../lib/format.js";

const TYPING_PAUSE_MS = 150;

/** The `/` key goes to the last of these on the page. */
export function SearchBox({ label, ...rest }: { label: string } & ComponentProps<"input">): ReactNode {
  return (
    <label className="search">
      <Search />
      <input type="search" aria-label={label} placeholder={label} spellCheck={false} autoComplete="off" {...rest} />
    </label>
  );
}

export function followSearchKey(): void {
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || (event.target as Element).closest("input, textarea, select, dialog")) return;
    event.preventDefault();
    [...document.querySelectorAll<HTMLElement>(".search input")].at(-1)?.focus();
  });
}

/** A search box whose text is kept in the address. */
export function TextFilter({ name, label }: { name: string; label: string }): ReactNode {
  const value = useParams().get(name) ?? "";
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      setParams({ [name]: typed });
      setTyped(undefined);
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [name, typed]);
  return <SearchBox label={label} value={typed ?? value} onChange={(event) => setTyped(event.target.value)} />;
}

export function useTextFilter(name: string): string | undefined {
  return useParams().get(name)?.trim() || undefined;
}

/** A day that is kept in the address. */
export function DateFilter({ name, label }: { name: string; label: string }): ReactNode {
  const value = useParams().get(name) ?? "";
  return (
    <label className="row muted" data-from="medium">
      {label}
      <input
        type="date"
        max="9999-12-31"
        value={value}
        onChange={(event) => setParams({ [name]: event.target.value })}
      />
    </label>
  );
}

/** Undefined until the year has been typed in full. */
export function useDateFilter(name: string): string | undefined {
  const day = useParams().get(name) ?? "";
  return isWholeDay(day) ? day : undefined;
}

interface ChoiceFilterProps<Choice> {
  name: string;
  label: string;
  /** What it says when nothing is chosen. */
  all: string;
  /** Undefined while they load. */
  choices: readonly Choice[] | undefined;
  /** The view applies whatever the address says, so a value that is not among the choices is shown as unknown. */
  open?: boolean;
  nameOf?(choice: Choice): string;
  /** Other parameters that change with the choice. */
  resets?: Params;
}

/** A menu whose choice is kept in the address. */
export function ChoiceFilter<Choice extends string>({
  name,
  label,
  all,
  choices,
  open,
  nameOf = String,
  resets,
}: ChoiceFilterProps<Choice>): ReactNode {
  const value = useParams().get(name) ?? "";
  return (
    <select aria-label={label} value={value} onChange={(event) => setParams({ ...resets, [name]: event.target.value })}>
      <option value="">{all}</option>
      {open && value && !choices?.includes(value as Choice) && (
        <option value={value}>{choices ? `${value} (unknown)` : value}</option>
      )}
      {choices?.map((choice) => (
        <option key={choice} value={choice}>
          {nameOf(choice)}
        </option>
      ))}
    </select>
  );
}
