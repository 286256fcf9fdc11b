import { Download } from "lucide-react";
import { createElement, Fragment, type ReactNode } from "react";
import { countOf } from "../lib/format.js";
import { Button } from "./buttons.js";

/** Laying out much more text than this stalls the page. */
const SHOWN_CHARACTERS = 50_000;

export function download(name: string, parts: string[]): void {
  const href = URL.createObjectURL(new Blob(parts, { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

interface CodeProps {
  text: string;
  /** The name of its download. */
  file?: string | undefined;
  /** Lines that start with + or - are coloured. */
  patch?: boolean;
}

function PatchLines({ text }: { text: string }): ReactNode {
  const lines = text.trimEnd().split("\n");
  return createElement(
    Fragment,
    null,
    ...lines.map((line) => createElement("span", { "data-sign": line[0] }, line || " ")),
  );
}

export function Code({ text, file = "value.txt", patch }: CodeProps): ReactNode {
  const shown = text.slice(0, SHOWN_CHARACTERS);
  const hidden = text.length - SHOWN_CHARACTERS;
  return (
    <>
      <pre className="code">{patch ? <PatchLines text={shown} /> : shown}</pre>
      {hidden > 0 && (
        <Button icon={Download} onClick={() => download(file, [text])}>
          Download, with {countOf(hidden, "more character")}
        </Button>
      )}
    </>
  );
}

export function Json({ value }: { value: unknown }): ReactNode {
  return <Code text={JSON.stringify(value ?? null, null, 2)} file="value.json" />;
}
