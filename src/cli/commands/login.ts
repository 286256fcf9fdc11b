// The server talks to the identity provider. This only waits on loopback for a code that its own verifier redeems.
import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Command } from "commander";
import { MINUTE } from "../../../sdk/contract/duration.js";
import { DagwireError, type ErrorCode, messageOf } from "../../../sdk/contract/errors.js";
import { originsOf, type ServerFlags, serverUrls, withClient } from "../connect.js";
import { forgetSignIn, savedSignIn, saveSignIn } from "../credentials.js";
import { wholeNumber } from "../inputs.js";
import { print, warn } from "../output.js";
import { describeViewer } from "./tokens.js";

const PATIENCE_MS = 10 * MINUTE;
const REQUEST_TIMEOUT_MS = 10_000;

interface LoginFlags extends ServerFlags {
  port: number;
  browser: boolean;
}

async function ask<Reply>(origin: string, path: string, init?: RequestInit): Promise<Reply> {
  const response = await fetch(`${origin}/auth/${path}`, {
    ...init,
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  }).catch((error: Error) => {
    throw new DagwireError(
      "UNAVAILABLE",
      `Dagwire is not available at ${origin} (${messageOf(error.cause ?? error)}).`,
    );
  });
  const body = (await response.json().catch(() => ({}))) as {
    errors?: { message: string; extensions: { code: ErrorCode } }[];
  };
  if (response.ok) return body as Reply;
  const [error] = body.errors ?? [];
  throw new DagwireError(
    error?.extensions.code ?? "UNAVAILABLE",
    error?.message ?? `${origin} answered ${response.status}.`,
  );
}

/** Only the leader answers. */
async function leaderOf(origins: string[]): Promise<string> {
  const asked = origins.map(async (origin) => ({
    origin,
    ...(await ask<{ singleSignOn?: boolean }>(origin, "methods")),
  }));
  const { origin, singleSignOn } = await Promise.any(asked).catch(({ errors }: AggregateError) =>
    Promise.reject(errors[0]),
  );
  if (singleSignOn) return origin;
  throw new DagwireError("NOT_FOUND", `${origin} has no single sign-on. Pass --token, or set DAGWIRE_TOKEN.`);
}

function openBrowser(url: string): void {
  const opener = spawn(process.platform === "darwin" ? "open" : "xdg-open", [url], { stdio: "ignore", detached: true });
  // The address has been printed too.
  opener.on("error", () => {}).unref();
}

async function signIn(origin: string, { port, browser }: LoginFlags): Promise<string> {
  const verifier = randomBytes(32).toString("base64url");
  const challenge = createHash("sha256").update(verifier).digest("base64url");
  const listener = createServer();
  await once(listener.listen(port, "127.0.0.1"), "listening");
  const url = `${origin}/auth/login?port=${(listener.address() as AddressInfo).port}&challenge=${challenge}`;
  warn(`Sign in at ${url}`);
  if (browser) openBrowser(url);

  let page: ServerResponse | undefined;
  let outcome = "You are signed in. You can close this tab.";
  try {
    const code = await new Promise<string | null>((resolve, reject) => {
      setTimeout(
        reject,
        PATIENCE_MS,
        new DagwireError("UNAUTHENTICATED", "Nobody signed in within ten minutes."),
      ).unref();
      listener.on("request", (request, response) => {
        const query = new URLSearchParams(request.url?.split("?")[1]);
        if (page || query.get("state") !== challenge) return void response.writeHead(404).end();
        page = response;
        resolve(query.get("code"));
      });
    });
    const request = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ code, verifier }),
    };
    return (await ask<{ token: string }>(origin, "token", request)).token;
  } catch (error) {
    outcome = messageOf(error);
    throw error;
  } finally {
    page?.writeHead(200, { "content-type": "text/plain; charset=utf-8", connection: "close" });
    page?.end(outcome, () => listener.closeAllConnections());
    listener.close();
  }
}

async function login(flags: LoginFlags): Promise<void> {
  const urls = serverUrls(flags);
  const token = await signIn(await leaderOf(originsOf(urls)), flags);
  saveSignIn(originsOf(urls), token);
  print(describeViewer(await withClient({ url: urls.join(), token }, (client) => client.tokens.viewer())));
  if (process.env.DAGWIRE_TOKEN) warn("DAGWIRE_TOKEN is set, and comes before this sign-in.");
  if (flags.url && flags.url !== process.env.DAGWIRE_URL)
    warn(`To use it without --url: export DAGWIRE_URL=${flags.url}`);
}

async function logout(flags: ServerFlags): Promise<void> {
  const origins = originsOf(serverUrls(flags));
  const token = savedSignIn(origins);
  if (!token) throw new DagwireError("NOT_FOUND", `You are not signed in to ${origins.join(", ")}.`);
  forgetSignIn(origins);
  const request = { method: "POST", headers: { authorization: `Bearer ${token}` } };
  await Promise.any(origins.map((origin) => ask(origin, "logout", request))).catch(({ errors }: AggregateError) => {
    const ended = errors.some(({ code }: DagwireError) => code === "UNAUTHENTICATED");
    if (!ended) warn(`${messageOf(errors[0])} The sign-in is forgotten here, and ends there when it expires.`);
  });
  print("Signed out.");
}

export function register(program: Command): void {
  const command = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .option("--url <url>", "the server (default: DAGWIRE_URL, or the data folder's)");
  command("login", "sign in to a server through its identity provider")
    .option("--no-browser", "only print the address to open")
    .option("--port <number>", "the local port that the browser returns to, to forward it over SSH", wholeNumber, 0)
    .action(login);
  command("logout", "end that sign-in, and the tokens made from it").action(logout);
}
