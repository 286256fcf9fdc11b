import { lazy, type ReactNode, Suspense } from "react";
import { Loading } from "./placeholders.js";

// The parser is fetched only for a page that shows a doc.
const Markdown = lazy(() => import("./markdown.js"));

export function Doc({ text }: { text: string | null | undefined }): ReactNode {
  if (!text) return null;
  return (
    <Suspense fallback={<Loading />}>
      <Markdown text={text} />
    </Suspense>
  );
}
