import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import Fastify from "fastify";
import { expect, onTestFinished, test } from "vitest";
import { servePages } from "#src/api/transport/pages.js";

async function site(files: Record<string, string>) {
  const dist = mkdtempSync(join(tmpdir(), "dagwire-pages-"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dist, name)), { recursive: true });
    writeFileSync(join(dist, name), text);
  }
  const app = Fastify();
  await servePages(app, dist);
  const url = await app.listen({ port: 0, host: "127.0.0.1" });
  onTestFinished(async () => {
    await app.close();
    rmSync(dist, { recursive: true });
  });
  return (path: string, accept = "text/html") => fetch(url + path, { headers: { accept } });
}

const BUILT = {
  "console/index.html": "console",
  "console/assets/app-1a2b.js": "app",
  "explorer/index.html": "explorer",
};

test.each(["/", "/dags", "/dags/sales.daily/runs?state=FAILED"])(
  "%s gives the console, under a strict policy",
  async (path) => {
    const response = await (await site(BUILT))(path);
    expect([response.status, await response.text()]).toEqual([200, "console"]);
    expect(response.headers.get("cache-control")).toBe("no-cache");
    expect(response.headers.get("content-security-policy")).toContain("default-src 'none'; script-src 'self';");
    expect(response.headers.get("content-security-policy")).not.toContain("unsafe");
  },
);

test("assets are cached for good, and a missing one does not give the page", async () => {
  const get = await site(BUILT);
  expect((await get("/assets/app-1a2b.js", "*/*")).headers.get("cache-control")).toContain("immutable");
  expect((await get("/assets/gone.js", "*/*")).ok).toBe(false);
  expect(await (await get("/explorer")).text()).toBe("explorer");
});

test("says so when the console has not been built", async () => {
  const response = await (await site({}))("/");
  expect([response.status, await response.text()]).toEqual([404, expect.stringContaining("npm run build")]);
});
