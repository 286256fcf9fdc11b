import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import Markdown from "../../src/console/ui/markdown.js";

const html = (text: string) =>
  renderToStaticMarkup(createElement(Markdown, { text })).slice('<div class="markdown">'.length, -"</div>".length);
const OUTSIDE = 'target="_blank" rel="noreferrer"';

test.each([
  [
    "# Orders\n\n*a* **b** `c &amp;` &copy;",
    "<h2>Orders</h2><p><em>a</em> <strong>b</strong> <code>c &amp;amp;</code> ©</p>",
  ],
  ["3. one\n4. two", '<ol start="3"><li>one</li><li>two</li></ol>'],
  ["|a|\n|-|\n|b|", "<table><thead><tr><th>a</th></tr></thead><tbody><tr><td>b</td></tr></tbody></table>"],
  ["[book](https://example.com/a)", `<p><a href="https://example.com/a" ${OUTSIDE}>book</a></p>`],
  ["![chart](https://example.com/a.png)", `<p><a href="https://example.com/a.png" ${OUTSIDE}>chart</a></p>`],
  ["[a](javascript:alert(1)) [b](data:text/html,x) [c](//example.com)", "<p>a b c</p>"],
  ["<script>alert(1)</script>", "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>"],
  ["a <b onclick=x>b</b>", "<p>a &lt;b onclick=x&gt;b&lt;/b&gt;</p>"],
])("the doc %j is shown safely", (text, expected) => {
  expect(html(text)).toBe(expected);
});
