import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { cleanEnv, dagwire, folderWith, MAIN } from "../cli/support.js";
import { serve, startProxy } from "../server/support.js";
import { browse, serveWithProvider } from "./provider.js";

async function setUp() {
  const { server, client } = await serveWithProvider();
  const home = folderWith();
  const options = { cwd: home, env: { XDG_CONFIG_HOME: home, DAGWIRE_URL: server.url } };
  const logIn = async (login) => {
    const child = spawn(process.execPath, [MAIN, "login", "--no-browser"], {
      ...options,
      env: { ...cleanEnv, ...options.env },
    });
    onTestFinished(() => void child.kill());
    const [address] = /http\S+/.exec(await once(child.stderr, "data"));
    const ended = Promise.all([text(child.stdout), once(child, "exit")]);
    const { url } = await browse(address, login, /\/\?code=/);
    // Any page can call a port on loopback.
    expect((await fetch(new URL("/?code=stray", url))).status).toBe(404);
    const page = await (await fetch(url)).text();
    const [stdout, [code]] = await ended;
    return { page, stdout, code };
  };
  return { server, client, logIn, saved: join(home, "dagwire/sign-ins"), cli: (...args) => dagwire(args, options) };
}

test("login keeps a private token for that server alone, and logout ends it", async () => {
  const { server, logIn, saved, cli } = await setUp();
  expect(await logIn("id-clerk")).toEqual({
    code: 0,
    page: expect.stringContaining("You are signed in"),
    stdout: expect.stringMatching(/clerk@example.com.*OPERATOR on invoice; VIEWER on all DAGs/s),
  });
  expect((await cli("runs", "trigger", "invoice")).code).toBe(0);
  expect((await cli("tokens", "list", "--token", server.token)).stdout).toMatch(/OPERATOR; VIEWER +invoice; all/);
  const file = join(saved, readdirSync(saved)[0]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const token = readFileSync(file, "utf8").trim();
  expect((await cli("dags", "list", "--url", (await startProxy(server.url)).url)).stderr).toContain("needs a token");

  expect(await cli("logout")).toMatchObject({ code: 0, stderr: "" });
  expect([readdirSync(saved), (await server.gql("{ viewer { name } }", {}, token)).status]).toEqual([[], 401]);
});

test("the command line says when a sign-in is refused, has ended, or is not offered", async () => {
  const { client, logIn, cli } = await setUp();
  expect(await logIn("id-guest")).toMatchObject({ code: 1, page: expect.stringContaining("is in no group") });
  await logIn("id-admin");
  expect((await cli("tokens", "create", "ci", "--role", "viewer")).stderr).toContain("ends with your sign-in");
  await client.tokens.revoke((await client.tokens.list().toArray())[0].id);
  expect((await cli("dags", "list")).stderr).toContain("Your sign-in has ended. Run `dagwire login`.");
  expect((await cli("login", "--no-browser", "--url", (await serve()).server.url)).stderr).toContain(
    "has no single sign-on",
  );
});
