import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { listen } from "./programs.js";

export type Answer = [status: number, body?: unknown, headers?: Record<string, string>];

/** Gives each route's answers in turn, and then repeats its last. */
export async function serve(routesAt: (url: string) => Record<string, Answer[]>) {
  const requests: { route: string; body: string; headers: Record<string, unknown>; at: number }[] = [];
  const server = createServer(async (request, response) => {
    const route = `${request.method} ${request.url}`;
    requests.push({ route, body: await readText(request), headers: request.headers, at: performance.now() });
    const answers = routes[route] ?? [[404]];
    const [status, body = "", headers] = (answers.length > 1 ? answers.shift() : answers[0]) as Answer;
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  const host = `http://127.0.0.1:${await listen(server)}`;
  const routes = routesAt(host);
  onTestFinished(() => void server.close().closeAllConnections());
  return { host, requests, routes, to: (route: string) => requests.filter((request) => request.route === route) };
}
