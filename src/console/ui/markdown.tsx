// Markdown becomes React elements and never HTML text, so whatever markup an author writes stays text.
import { decodeHTMLStrict } from "entities/decode";
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { createElement, Fragment, type ReactNode, useMemo } from "react";

const SAFE_LINK = /^(https?:\/\/|mailto:|\/(?![/\\\s]))/i;
/** The page has headings of its own above these. */
const HEADING_OFFSET = 1;

function within(tag: string | typeof Fragment, tokens: Token[], props?: object): ReactNode {
  return createElement(tag, props, ...(tokens as MarkedToken[]).map(render));
}

/** An image becomes a link too, since the console loads nothing from another host. */
function renderLink({ href, tokens }: Tokens.Link | Tokens.Image): ReactNode {
  if (!SAFE_LINK.test(href)) return within(Fragment, tokens);
  const props = { href: decodeHTMLStrict(href), target: "_blank", rel: "noreferrer" };
  return tokens.length > 0 ? within("a", tokens, props) : createElement("a", props, href);
}

function renderTable({ header, rows }: Tokens.Table): ReactNode {
  const row = (cells: Tokens.TableCell[]): ReactNode =>
    createElement("tr", null, ...cells.map((cell) => within(cell.header ? "th" : "td", cell.tokens)));
  return (
    <table>
      <thead>{row(header)}</thead>
      {createElement("tbody", null, ...rows.map(row))}
    </table>
  );
}

function render(token: MarkedToken): ReactNode {
  switch (token.type) {
    case "heading":
      return within(`h${Math.min(token.depth + HEADING_OFFSET, 6)}`, token.tokens);
    case "paragraph":
      return within("p", token.tokens);
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return within(token.type, token.tokens);
    case "list":
      return token.ordered ? within("ol", token.items, { start: token.start }) : within("ul", token.items);
    case "list_item":
      return within("li", token.tokens);
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "link":
    case "image":
      return renderLink(token);
    case "table":
      return renderTable(token);
    case "code":
      return <pre className="code">{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "br":
    case "hr":
      return createElement(token.type);
    case "text":
      return token.tokens ? within(Fragment, token.tokens) : decodeHTMLStrict(token.text);
    case "html":
      return token.block ? <p>{token.text}</p> : token.text;
    case "escape":
      return token.text;
    case "space":
    case "def":
      return null;
  }
}

export default function Markdown({ text }: { text: string }): ReactNode {
  return useMemo(() => within("div", Lexer.lex(text), { className: "markdown" }), [text]);
}
