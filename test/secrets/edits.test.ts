import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { dagwire } from "../cli/support.js";
import { serve } from "../server/support.js";
import { dialects } from "../support/databases.js";

// Compares, since a value that holds a secret would be masked.
const holds = dag("holds", {}, (d) =>
  d.task("compare", {
    run: async (_, { connection, variable, params }) => {
      const stored = params.field ? (await connection("shop"))[params.field] : await variable("word");
      return JSON.stringify(stored) === [...params.backwards].reverse().join("");
    },
  }),
);

const tidies = dag("tidies", {}, (d) =>
  d.task("delete", {
    run: async (_, { deleteVariable, variable }) => {
      await deleteVariable("word");
      await deleteVariable("never-there");
      return variable("word", { default: "gone" });
    },
  }),
);

async function setUp(dialect) {
  const { server, client } = await serve({ dialect, dags: [holds, tidies] });
  const tasksGet = async (field, expected) => {
    const params = { field, backwards: [...JSON.stringify(expected)].reverse().join("") };
    const { result } = await client.runs.wait(await client.runs.trigger(holds, { params }));
    expect(result, `${field} is ${JSON.stringify(expected)}`).toBe(true);
  };
  return { server, client, tasksGet };
}

const conflict = (words) => ({ code: "CONFLICT", message: expect.stringContaining(words) });

describe.each(dialects)("on %s", (dialect) => {
  test("changes to different fields of a connection all hold, though they are made at once", async () => {
    const { client, tasksGet } = await setUp(dialect);
    await client.connections.set("shop", {
      type: "http",
      host: "old",
      password: "old-password",
      extra: { a: 1, b: 2 },
    });
    const changes = [
      { host: "new" },
      { port: 81 },
      { login: "bob" },
      { password: "new-password" },
      { description: "Why" },
    ];
    await Promise.all(changes.map((change) => client.connections.set("shop", change)));
    expect(await client.connections.get("shop")).toMatchObject({
      host: "new",
      port: 81,
      login: "bob",
      description: "Why",
    });
    await tasksGet("password", "new-password");

    await Promise.all([{ a: null }, { c: 3 }].map((extraPatch) => client.connections.set("shop", { extraPatch })));
    await tasksGet("extra", { b: 2, c: 3 });
  });

  test("a change that was based on an older reading is refused", async () => {
    const { connections, variables } = (await setUp(dialect)).client;
    const read = await connections.set("shop", { type: "http", host: "old", ifAbsent: true });
    const stale = { type: "http", host: "mine", ifUpdatedAt: read.updatedAt };
    await connections.set("shop", { host: "theirs", ifUpdatedAt: read.updatedAt });
    await expect(connections.set("shop", stale)).rejects.toMatchObject(conflict("changed meanwhile"));
    await expect(connections.set("shop", { type: "x", ifAbsent: true })).rejects.toMatchObject(conflict("exists"));
    expect((await connections.get("shop")).host).toBe("theirs");
    await connections.delete("shop");
    await expect(connections.set("shop", stale)).rejects.toMatchObject(conflict("deleted meanwhile"));
    expect(await connections.get("shop")).toBeNull();

    const { updatedAt } = await variables.set("word", "plain");
    await variables.set("word", "sesame", { secret: true });
    await expect(variables.set("word", "x", { secret: false, ifUpdatedAt: updatedAt })).rejects.toMatchObject(
      conflict("changed"),
    );
    expect((await variables.get("word")).secret).toBe(true);
  });

  test("editing a host as it is shown keeps the password inside it, or is refused", async () => {
    const { client, tasksGet } = await setUp(dialect);
    for (const host of ["jdbc:postgresql://db/sales?password=s3cret&token=t0ken", "http://bob:s3cret@db/v1"]) {
      const shown = (await client.connections.set("shop", { type: "jdbc", host })).host;
      expect(shown).not.toContain("s3cret");
      await client.connections.set("shop", { host: shown.replace("db/", "replica/") });
      await tasksGet("host", host.replace("db/", "replica/"));
    }
    for (const [id, change] of [
      ["shop", { host: "http://db/v1?password=***" }],
      ["shop", { host: "bob:***@db" }],
      ["shop", { password: "***" }],
      ["copy", { type: "http", host: "http://bob:***@db/v1" }],
      ["copy", { uri: "postgres://bob:***@db/sales" }],
    ]) {
      await expect(client.connections.set(id, change)).rejects.toThrow("stands for no stored secret");
    }
    await expect(client.connections.import("copy=postgres://bob:***@db")).rejects.toThrow(
      "stands for no stored secret",
    );
    await tasksGet("host", "http://bob:s3cret@replica/v1");
  });

  test("a variable's settings change without its value, but never so as to reveal it", async () => {
    const { server, client, tasksGet } = await setUp(dialect);
    await client.variables.set("word", "open\r\nsesame", { secret: true });
    const set = (...flags) => dagwire(["variables", "set", "word", ...flags, "--data", server.data]);
    expect((await set("--description", "Why")).stdout).toBe("Stored secret variable word.\n");
    expect((await set("--no-secret")).stderr).toContain("give its value again");
    expect(await client.variables.get("word")).toMatchObject({ value: null, description: "Why" });
    await tasksGet(undefined, "open\r\nsesame");
    await expect(client.variables.update("new", { description: "Why" })).rejects.toThrow("needs a value");
  });

  test("a task deletes a variable", async () => {
    const { client } = await setUp(dialect);
    await client.variables.set("word", "sesame");
    expect((await client.runs.wait(await client.runs.trigger(tidies))).result).toBe("gone");
    expect(await client.audit.list({ action: "variableDelete" }).toArray()).toMatchObject([
      { dagId: "tidies", detail: { key: "word" } },
    ]);
  });

  test("the audit log says which fields changed, and holds no value", async () => {
    const { client } = await setUp(dialect);
    await client.connections.set("shop", { type: "http", host: "marker", extra: { a: "marker", b: 1 } });
    await client.connections.set("shop", { host: "marker", password: "marker", extraPatch: { b: 2 } });
    await client.variables.set("word", "marker");
    await client.variables.set("word", "marker", { secret: true, description: "marker" });
    await client.variables.import('{"word": "marker", "other": "marker"}');
    const entries = await client.audit.list().toArray(5);
    expect(entries.map(({ detail }) => detail).reverse()).toEqual([
      { id: "shop", created: true },
      { id: "shop", changed: ["password", "extra.b"] },
      { key: "word", created: true },
      { key: "word", changed: ["secret", "description"] },
      { keys: ["other"], replaced: [] },
    ]);
  });
});
