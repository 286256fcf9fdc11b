// The page at /explorer. The token stays in memory, and goes with the page.
import "graphiql/style.css";
import { createGraphiQLFetcher } from "@graphiql/toolkit";
import { GraphiQL } from "graphiql";
import { createClient } from "graphql-ws";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

const defaultQuery = `{
  dags(first: 10) {
    nodes {
      id
      paused
    }
  }
}
`;

/** GraphiQL shows a result's errors, but not why a subscription was refused or its socket closed. */
function withErrorsAsResults(client) {
  const subscribe = (request, sink) =>
    client.subscribe(request, {
      ...sink,
      error(cause) {
        const message = cause.reason || cause.message || "The connection to the server was lost.";
        sink.next({ errors: Array.isArray(cause) ? cause : [{ message }] });
        sink.complete();
      },
    });
  return { subscribe };
}

const url = new URL("/graphql", location.href).href;
const root = createRoot(document.querySelector("main"));

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  const headers = { authorization: `Bearer ${document.querySelector("#token").value.trim()}` };
  const socket = { url: url.replace(/^http/, "ws"), connectionParams: headers, retryAttempts: 0 };
  const wsClient = withErrorsAsResults(createClient(socket));
  const fetcher = createGraphiQLFetcher({ url, headers, wsClient, enableIncrementalDelivery: false });
  root.render(createElement(GraphiQL, { fetcher, defaultQuery }));
});
