import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { dagwire } from "../cli/support.js";
import { connect, PATIENT, quick, serve } from "../server/support.js";
import { dialects } from "../support/databases.js";

const sync = dag(
  "sync",
  { timezone: "Europe/Paris", params: z.object({ customer: z.string() }) },
  (d) => void d.task("t"),
);
const YEARLY = { schedule: "@yearly", params: { customer: "c" } };

describe.each(dialects)("on %s", (dialect) => {
  test("an operator's token manages its own DAG's schedules, and no other's", async () => {
    const { server, client } = await serve({ dialect, dags: [sync, quick] });
    const as = async (role) =>
      connect(server.url, (await client.tokens.create({ name: role, role, dagIds: ["sync"] })).secret);
    const [{ schedules }, viewer] = [await as("OPERATOR"), await as("VIEWER")];
    const odd = 'auth0|é "1"\0';
    const options = { ...YEARLY, schedule: "@once", timezone: "Asia/Tokyo", startDate: "2020-01-01" };
    expect(await schedules.set(sync, odd, options)).toMatchObject({
      id: odd,
      timezone: "Asia/Tokyo",
      params: { customer: "c" },
    });
    await expect
      .poll(() => schedules.runs(sync, odd).toArray(), PATIENT)
      .toMatchObject([{ state: "SUCCESS", logicalDate: "2019-12-31T15:00:00.000Z" }]);
    expect(await client.runs.list({ dagId: "sync" }).toArray()).toMatchObject([{ type: "SCHEDULED", scheduleId: odd }]);
    for (const _ of [1, 2]) await schedules.set(sync, "b", { ...YEARLY, schedule: { every: "P100Y" } });
    expect(await schedules.pause(sync, "b")).toMatchObject({ paused: true, nextRunAt: null, timezone: "Europe/Paris" });
    expect((await viewer.schedules.list(sync, { pageSize: 1 }).toArray()).map(({ id }) => id)).toEqual([odd, "b"]);
    await expect(viewer.schedules.delete(sync, "b")).rejects.toMatchObject({ code: "FORBIDDEN" });
    await schedules.delete(sync, "b");
    await expect(schedules.unpause(sync, "b")).rejects.toMatchObject({ code: "NOT_FOUND" });
    expect(
      (await client.audit.list({ actor: "OPERATOR" }).toArray(3)).map(({ action, detail }) => [action, detail]),
    ).toEqual([
      ["scheduleDelete", { id: "b" }],
      ["schedulePause", { id: "b", changed: ["paused"] }],
      ["scheduleSet", { id: "b", created: true }],
    ]);

    await client.schedules.set(quick, "theirs", { schedule: "@yearly" });
    expect(await schedules.get(quick, "theirs")).toBeNull();
    for (const call of [
      () => schedules.set(quick, "mine", { schedule: "@yearly" }),
      () => schedules.pause(quick, "theirs"),
      () => schedules.delete(quick, "theirs"),
      () => schedules.list(quick).toArray(),
    ]) {
      await expect(call()).rejects.toMatchObject({ code: "DAG_NOT_FOUND" });
    }
  });

  test("a DAG's schedules are deleted with it", async () => {
    const { server, client } = await serve({ dialect });
    await client.dags.register(sync);
    await client.schedules.set(sync, "a", YEARLY);
    await client.dags.delete("sync");
    await server.restart();
    await client.dags.register(sync);
    expect(await client.schedules.list(sync).toArray()).toEqual([]);
  });
});

test("a schedule that is at fault is refused with the cause", async () => {
  const { client } = await serve({ dags: [sync] });
  for (const [id, change, cause] of [
    ["a", { schedule: "61 * * * *" }, "61"],
    ["a", { schedule: [] }, "The number of cron expressions"],
    ["a", { schedule: { assets: ["orders"] } }, "schedule must be a cron expression"],
    ["a", { schedule: { every: "1ms" } }, "between one second"],
    ["a", { timezone: "Mars/Olympus" }, "Mars/Olympus"],
    ["a", { startDate: "2030-02-01", endDate: "2030-01-01" }, "before its startDate"],
    ["a", { params: {} }, "customer"],
    ["a", { params: { customer: "x".repeat(20_000) } }, "too large"],
    ["", {}, "The schedule's id"],
  ]) {
    await expect(client.schedules.set(sync, id, { ...YEARLY, ...change })).rejects.toThrow(cause);
  }
  expect(await client.schedules.list(sync).toArray()).toEqual([]);
});

test("the command line sets, shows, pauses and deletes one", async () => {
  const { server } = await serve({ dags: [sync] });
  const cli = async (...args) => (await dagwire(["schedules", ...args, "--data", server.data])).stdout;
  const flags = [
    "--cron",
    "0 6 1 1 *",
    "--cron",
    "0 6 1 7 *",
    "--timezone",
    "Asia/Tokyo",
    "--params",
    '{"customer":"c"}',
  ];
  expect(await cli("set", "sync", "a", ...flags)).toContain("next run at");
  await cli("pause", "sync", "a");
  expect(await cli("list", "--dag", "sync")).toMatch(/a +0 6 1 1 \*; 0 6 1 7 \* +Asia\/Tokyo +paused/);
  expect(await cli("show", "sync", "a")).toMatch(/Zone: +Asia\/Tokyo.*"customer"/s);
  expect(await cli("delete", "sync", "a")).toContain("Deleted");
});
